//! A room that Alice has made and is the admin of.

use super::*;

pub struct Company {
    /// The teammates' link alone.
    pub key: Api,
    pub alice: Api,
}

/// Joins with the link that `machine` has, and gives that with its new credential.
#[track_caller]
pub fn join(machine: &Api, name: &str) -> Api {
    let answer = machine.post("/rooms/join", json!({"developer": name, "machine": "laptop"})).is(201);
    machine.with("x-agentmash-token", answer["token"].as_str().unwrap())
}

/// A client that has nothing but a link which `maker` asks for.
#[track_caller]
pub fn invite(maker: &Api, body: Value) -> Api {
    let answer = maker.post("/rooms/invitations", body).is(201);
    Api::new(&maker.url).with("x-agentmash-room", answer["key"].as_str().unwrap())
}

impl Company {
    pub fn on(server: &Server) -> Self {
        let made = server.anonymous().post("/rooms", json!({"label": "shop", "developer": "alice"})).is(201);
        let key = server.anonymous().with("x-agentmash-room", made["room"].as_str().unwrap());
        Self { alice: key.with("x-agentmash-token", made["token"].as_str().unwrap()), key }
    }

    pub fn machine(&self, name: &str) -> Api {
        self.key.with("x-agentmash-machine", &format!("the secret of the machine of {name}"))
    }

    #[track_caller]
    pub fn member(&self, name: &str) -> Api {
        join(&self.machine(name), name)
    }

    #[track_caller]
    pub fn set_role(&self, name: &str, role: &str) {
        self.alice.post("/rooms/members/role", json!({"developer": name, "role": role})).is(200);
    }

    /// The members keep the key that they joined with, as their machines do.
    #[track_caller]
    pub fn remove(&mut self, name: &str) -> Value {
        let answer = self.alice.post("/rooms/members/remove", json!({ "developer": name })).is(200);
        self.key = self.key.with("x-agentmash-room", answer["room"].as_str().unwrap());
        answer
    }

    /// The secret that a browser is sent on to from the teammates' link.
    pub fn page(&self) -> Api {
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).build();
        let request = ureq::Agent::from(config).get(format!("{}/r/{}", self.key.url, self.key.key()));
        let answer = request.header("accept", "text/html").call().unwrap();
        self.key.with("x-agentmash-room", answer.headers()["location"].to_str().unwrap())
    }
}
