//! A script's answers in the forms of the OpenAI and Gemini APIs.

use serde_json::{Value, json};

use super::script::{Call, Script};

/// Side requests, such as the one for a title, offer no tools.
pub fn next_call(script: &mut Script, request: &Value, history: &str) -> Option<Call> {
    let offers_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    offers_tools.then(|| script.next_call(&request[history])).flatten()
}

fn stream(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub fn chat(script: &mut Script, request: &Value, number: usize) -> String {
    let (delta, finish) = match next_call(script, request, "messages") {
        Some(Call { id, tool, input }) => {
            let function = json!({"name": tool, "arguments": input.to_string()});
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": "Done."}), "stop"),
    };
    let answer = |object: &str, choice: Value, usage: Option<Value>| {
        json!({
            "id": format!("chatcmpl-{number}"), "object": object, "created": 1, "model": request["model"],
            "choices": [choice], "usage": usage,
        })
    };
    let usage = Some(json!({"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}));
    if request["stream"] != true {
        let choice = json!({"index": 0, "message": delta, "finish_reason": finish});
        return answer("chat.completion", choice, usage).to_string();
    }
    stream(&[
        answer("chat.completion.chunk", json!({"index": 0, "delta": delta, "finish_reason": null}), None),
        answer("chat.completion.chunk", json!({"index": 0, "delta": {}, "finish_reason": finish}), usage),
    ]) + "data: [DONE]\n\n"
}

/// A step whose input is a text calls a free-form tool. A tool in a namespace is written `namespace.tool`.
pub fn responses(script: &mut Script, request: &Value, number: usize) -> String {
    let item = match next_call(script, request, "input") {
        Some(Call { id, tool, input }) if input.is_string() => {
            json!({"type": "custom_tool_call", "call_id": id, "name": tool, "input": input})
        }
        Some(Call { id, tool, input }) => {
            let mut call =
                json!({"type": "function_call", "call_id": id, "name": tool, "arguments": input.to_string()});
            if let Some((namespace, name)) = tool.split_once('.') {
                (call["namespace"], call["name"]) = (json!(namespace), json!(name));
            }
            call
        }
        None => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]})
        }
    };
    let response = json!({"id": format!("resp_{number}")});
    stream(&[
        json!({"type": "response.created", "response": response}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ])
}

pub fn gemini(script: &mut Script, request: &Value, _: usize) -> String {
    let part = match next_call(script, request, "contents") {
        Some(Call { id, tool, input }) => json!({"functionCall": {"id": id, "name": tool, "args": input}}),
        None => json!({"text": "Done."}),
    };
    let usage = json!({"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2});
    let candidate =
        json!({"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"});
    stream(&[json!({"candidates": [candidate], "usageMetadata": usage})])
}
