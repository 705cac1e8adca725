// Tests how the extensions of Pi, oh-my-pi and Copilot CLI follow turns. The events have the tools' shapes,
// less the fields that are not read.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { relay } from "../../../../assets/config.js";
import { refOfRead } from "../../../../assets/copilot/talk.js";
import { CopilotTurns } from "../../../../assets/copilot/turns.js";
import { PiTurns } from "../../../../assets/pi/turns.js";
import { Poller } from "../../../../assets/poller.js";

const pointer = "[via Agent Relay — from @alice · ref 3ea0]\n[read & reply: probe relay read 3ea0]";
const text = (text) => ({ type: "text", text });

/** Calls check with each way to put one more step among steps. */
function atEachPlace(steps, extra, check) {
  for (let at = 0; at <= steps.length; at++) check(steps.toSpliced(at, 0, extra), at);
}

const user = (...content) => ({ role: "user", content });
const answer = { role: "assistant", content: [{ type: "thinking", thinking: "hm" }, text("42")], stopReason: "stop" };
const piTurn = [user(text(pointer)), { role: "assistant", stopReason: "toolUse" }, { role: "toolResult" }, answer];

function inPi(messages, { last = answer, interrupted = false, turns = new PiTurns() } = {}) {
  turns.handedOver(pointer);
  for (const message of messages) turns.note(message);
  return turns.end(last, interrupted);
}

test("Pi: relay's turn closes with its text, less the thinking", () => {
  assert.equal(inPi(piTurn).closing, "42");
  for (const own of [{ role: "system" }, { role: "custom", attribution: "agent" }]) {
    atEachPlace(piTurn, own, (messages) => assert.equal(inPi(messages).closing, "42"));
  }
});

test("Pi: any other message keeps the text back, for that turn only", () => {
  for (const other of [
    user(text("typed")),
    user(text(pointer)), // pasted by the person
    user(text(pointer), { type: "image" }),
    { role: "custom", attribution: "user" },
    { role: "custom" },
    { role: "developer", attribution: "agent" },
    { role: "bashExecution" },
    { role: "yet to be invented" },
  ]) {
    atEachPlace(piTurn, other, (messages) => {
      const turns = new PiTurns();
      assert.equal(inPi(messages, { turns }).closing, undefined);
      assert.equal(inPi(piTurn, { turns }).closing, "42");
    });
  }
  assert.equal(inPi([answer, ...piTurn]).closing, undefined);
});

test("Pi: a turn that failed, was stopped or was cut short sends nothing", () => {
  assert.equal(inPi(piTurn, { interrupted: true }), undefined);
  assert.equal(inPi(piTurn, { last: { ...answer, stopReason: "error" } }), undefined);
  assert.equal(inPi(piTurn, { last: { ...answer, stopReason: "length" } }).closing, "");
});

const event = (type, data = {}, agentId = undefined) => ({ type, data, agentId });
const ourPrompt = event("user.message", { messageId: "ours", delivery: "idle" });
const copilotWork = [
  event("assistant.turn_start"),
  event("assistant.message", { content: "Reading.", toolRequests: [{ name: "bash" }] }),
  event("permission.completed", { result: { kind: "approved" } }),
  event("assistant.turn_start"),
  event("assistant.message", { content: "42", toolRequests: [] }),
];

function inCopilot(events, { aborted = false, turns = new CopilotTurns() } = {}) {
  for (const each of events) turns.follow(each);
  turns.handedOver("ours");
  return turns.follow(event("assistant.idle", { aborted }));
}

test("Copilot: relay's turn closes with the whole of its last response, and no subagent's", () => {
  const chunk = event("assistant.message", { content: "!", chunkIndex: 1 });
  const subagents = event("assistant.message", { content: "mine" }, "helper");
  assert.equal(inCopilot([ourPrompt, ...copilotWork, chunk, subagents]).closing, "42!");
});

test("Copilot: whatever the person adds keeps the text back, for that turn only", () => {
  for (const other of [
    event("user.message", { content: pointer, messageId: "theirs", delivery: "steering" }),
    event("user.message", { content: "with no id" }),
    event("user.message", { content: "to a subagent" }, "helper"),
    event("tool.user_requested", { toolName: "local_shell" }),
    event("elicitation.completed"),
    event("elicitation.completed", {}, "helper"),
    event("user_input.completed"),
    event("exit_plan_mode.completed"),
    event("permission.completed", { result: { kind: "denied-interactively-by-user", feedback: "nope" } }),
  ]) {
    atEachPlace(copilotWork, other, (events) => {
      const turns = new CopilotTurns();
      assert.equal(inCopilot([ourPrompt, ...events], { turns })?.closing, undefined);
      assert.equal(inCopilot([ourPrompt, ...copilotWork], { turns }).closing, "42");
    });
  }
  assert.equal(inCopilot([event("assistant.turn_start"), ourPrompt, ...copilotWork]).closing, undefined);
  assert.equal(inCopilot([ourPrompt, ...copilotWork], { aborted: true }), undefined);
});

test("Copilot: a turn with an error sends nothing", () => {
  atEachPlace(copilotWork, event("session.error"), (events) => {
    assert.equal(inCopilot([ourPrompt, ...events])?.closing, undefined);
  });
});

test("Copilot: the turn after a failed one of the person's may answer them, so it sends nothing", () => {
  const turns = new CopilotTurns();
  inCopilot([event("user.message", { messageId: "theirs" }), event("session.error")], { turns });
  assert.equal(inCopilot([ourPrompt, ...copilotWork], { turns }).closing, undefined);
  assert.equal(inCopilot([ourPrompt, ...copilotWork], { turns }).closing, "42");
});

test("Copilot: the window is told of a message's first page only", () => {
  const page = (lines) =>
    `[via Agent Relay — from @alice (a person) · message 1 · ref 3ea0]\n[reply: x]\n${lines}\n[end of Agent Relay message · ref 3ea0]`;
  const refIn = (content) => refOfRead(event("tool.execution_complete", { result: { content } }));
  assert.equal(refIn(page("\n[page 2 of 2]")), "3ea0");
  assert.equal(refIn(page("[page 1 of 2]\n\na")), "3ea0");
  assert.equal(refIn(page("[page 2 of 2]\n\na")), undefined);
  assert.equal(refIn(undefined), undefined);
});

test("a command waits for the relay only if the rights have changed, and for a frozen one only once", async (t) => {
  relay.socket = `${process.env.HOME}/frozen`;
  let isFrozen = false;
  const server = createServer((_, response) => isFrozen || response.flushHeaders());
  await once(server.listen(relay.socket), "listening");
  const poller = new Poller("pi", async () => true);
  t.after(() => {
    poller.forget("");
    server.close().closeAllConnections();
  });
  const session = { id: "id", token: "", directory: "/api", status: "idle", rights: "confined" };
  // Timers fire in order, so this does not depend on the machine's speed.
  const waits = () => Promise.race([poller.flushRights().then(() => false), sleep(50, true)]);
  const start = performance.now();
  const clock = t.mock.method(performance, "now", () => start);
  poller.report(session);
  await poller.flushRights();

  isFrozen = true;
  poller.report({ ...session, status: "busy" });
  await once(server, "request");
  assert.equal(await waits(), false);
  poller.report({ ...session, rights: "free" });
  assert.equal(await waits(), true);
  clock.mock.mockImplementation(() => start + 5000);
  assert.equal(await waits(), false);
});

test("the introduction waits for a relay that is starting, and is kept while the relay is frozen", async (t) => {
  relay.socket = `${process.env.HOME}/s`;
  let isFrozen = false;
  const server = createServer((_, response) => isFrozen || response.end('{"data":{"text":"hello"}}'));
  t.after(() => server.close().closeAllConnections());
  const poller = new Poller("pi", async () => true);
  const first = poller.introduction("id");
  await once(server.listen(relay.socket), "listening");
  assert.equal(await first, "hello");
  isFrozen = true;
  assert.equal(await poller.introduction("id"), "hello");
});
