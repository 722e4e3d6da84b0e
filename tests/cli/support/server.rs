//! An HTTP server on loopback that remembers what it was asked.

use std::{
    sync::{Arc, Mutex},
    thread,
};

pub struct Server {
    pub address: String,
    server: Arc<tiny_http::Server>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets the path and, decoded, the query or form. It returns a status and a body.
    pub fn start(answer: impl Fn(&str, &str) -> (u16, String) + Send + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let asked = Arc::new(Mutex::new(Vec::new()));
        let (listener, log) = (server.clone(), asked.clone());
        thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                let url = request.url().to_owned();
                let (path, query) = url.split_once('?').unwrap_or((&url, ""));
                let mut form = query.to_owned();
                request.as_reader().read_to_string(&mut form).unwrap();
                let fields = form_urlencoded::parse(form.as_bytes()).map(|(key, value)| format!("{key}={value}"));
                let fields = fields.collect::<Vec<_>>().join("&");
                log.lock().unwrap().push(format!("{path} {fields}"));
                let (status, body) = answer(path, &fields);
                let _ = request.respond(tiny_http::Response::from_string(body).with_status_code(status));
            }
        });
        Self { address: format!("http://{}", server.server_addr()), server, asked }
    }

    /// The requests since the last call, each as its path and its fields.
    pub fn asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
