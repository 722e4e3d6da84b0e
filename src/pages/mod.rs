//! HTML from templates, for the server and for exported sites.
