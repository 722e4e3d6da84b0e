//! Tests of occasions.
