//! What the scripted model does, and what it was sent.

use serde_json::Value;

/// One tool call that the model makes.
pub struct Step<'a> {
    tool: &'static str,
    input: Value,
    before: Option<Box<dyn FnOnce() + 'a>>,
}

impl<'a> Step<'a> {
    pub fn new(tool: &'static str, input: Value) -> Self {
        Self { tool, input, before: None }
    }

    /// Runs `action` while the agent waits for the model to make this call.
    pub fn before<'b>(self, action: impl FnOnce() + 'b) -> Step<'b> {
        Step { tool: self.tool, input: self.input, before: Some(Box::new(action)) }
    }
}

pub struct Call {
    pub id: String,
    pub tool: &'static str,
    pub input: Value,
}

/// The conversations of one session: the person's first, then any subagents'.
pub struct Script<'a> {
    conversations: Vec<(&'a str, Vec<Step<'a>>)>,
}

impl<'a> Script<'a> {
    pub fn new(prompt: &'a str, steps: Vec<Step<'a>>) -> Self {
        Self { conversations: vec![(prompt, steps)] }
    }

    /// Adds the steps of a subagent that some other step starts with this prompt.
    pub fn subagent(mut self, prompt: &'a str, steps: Vec<Step<'a>>) -> Self {
        self.conversations.push((prompt, steps));
        self
    }

    pub fn prompt(&self) -> &'a str {
        self.conversations[0].0
    }

    /// The first call that this conversation does not hold yet, or `None` to end the turn.
    pub fn next_call(&mut self, history: &Value) -> Option<Call> {
        // Its own calls identify a conversation best, because a hook's note may quote another's prompt.
        let conversations = || self.conversations.iter().enumerate();
        let begun = conversations().find(|(index, _)| holds(history, &call_id(*index, 0)));
        let (index, _) = begun
            .or_else(|| conversations().rfind(|(_, (prompt, _))| holds(history, without_command(prompt))))?;
        let mut steps = self.conversations[index].1.iter_mut().enumerate();
        let (number, step) = steps.find(|(number, _)| !holds(history, &call_id(index, *number)))?;
        if let Some(action) = step.before.take() {
            action();
        }
        Some(Call { id: call_id(index, number), tool: step.tool, input: step.input.clone() })
    }

    pub fn call_ids(&self) -> impl Iterator<Item = String> {
        let conversations = self.conversations.iter().enumerate();
        conversations.flat_map(|(index, (_, steps))| (0..steps.len()).map(move |step| call_id(index, step)))
    }
}

/// An agent takes a slash command off a prompt before the model sees it.
fn without_command(prompt: &str) -> &str {
    prompt.strip_prefix('/').and_then(|rest| rest.split_once(' ')).map_or(prompt, |(_, rest)| rest)
}

/// No id is the beginning of another.
fn call_id(conversation: usize, step: usize) -> String {
    format!("call_{conversation}_{step}_scripted")
}

/// Everything that the model was sent, in order.
pub struct Transcript {
    pub requests: Vec<Value>,
}

impl Transcript {
    /// The index of the first request that holds this text.
    pub fn first_with(&self, text: &str) -> Option<usize> {
        self.requests.iter().position(|request| holds(request, text))
    }

    /// The pieces of text in one request that no earlier request had.
    pub fn new_in(&self, request: usize) -> Vec<&str> {
        let earlier: Vec<_> = self.requests[..request].iter().flat_map(texts).collect();
        texts(&self.requests[request]).into_iter().filter(|text| !earlier.contains(text)).collect()
    }

    /// The index of the request that brought the model the result of a step of the main conversation.
    pub fn result_of(&self, step: usize) -> usize {
        self.first_with(&call_id(0, step)).expect("the script has no such step")
    }
}

fn holds(value: &Value, text: &str) -> bool {
    texts(value).iter().any(|piece| piece.contains(text))
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
