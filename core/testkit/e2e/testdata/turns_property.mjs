// A property of every plugin that follows turns: a closing text is given only if the person had no say
// in its turn, nor in a failed turn that it follows. Each tool's events are made from random turns.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CopilotTurns } from "../../../../assets/copilot/turns.js";
import { Turns } from "../../../../assets/opencode/turns.js";
import { turnFollowerV1 } from "../../../../assets/opencode/v1-turns.js";
import { turnFollowerV2 } from "../../../../assets/opencode/v2-turns.js";
import { PiTurns } from "../../../../assets/pi/turns.js";
import { TurnLog } from "../../../../assets/turn-log.js";

const pointer = "[via Agent Relay — from @alice · ref 3ea0]\n[read & reply: probe relay read 3ea0]";
const conversations = 2000;

// Each driver gives its tool's form of these steps:
//   point()     relay hands over a pointer
//   type(text)  the person submits a prompt, which may be a pasted pointer
//   dialog()    the person answers a dialog or runs a ! line
//   work()      the model calls a tool
//   end(text)   the model says its last words, and the finished turn is returned
//   fail(esc)   the turn fails, or the person stops it
const drivers = {
  TurnLog() {
    const log = new TurnLog();
    return {
      point: () => log.prompt(true),
      type: () => log.prompt(false),
      dialog: () => log.interject(),
      work: () => log.say(""),
      end(text) {
        log.say(text);
        return log.finish();
      },
      fail: () => log.abandon(),
    };
  },

  Pi() {
    const turns = new PiTurns();
    const end = (content, stopReason, interrupted) => {
      const last = { role: "assistant", content, stopReason };
      turns.note(last);
      return turns.end(last, interrupted);
    };
    return {
      point() {
        turns.handedOver(pointer);
        turns.note({ role: "user", content: pointer });
      },
      type: (text) => turns.note({ role: "user", content: [{ type: "text", text }] }),
      dialog: () => turns.interject(),
      work() {
        turns.note({ role: "assistant", stopReason: "toolUse" });
        turns.note({ role: "toolResult" });
      },
      end: (text) => end(text, "stop", false),
      fail: (esc) => end("", esc ? "aborted" : "error", esc),
    };
  },

  Copilot(pick) {
    const turns = new CopilotTurns();
    const follow = (type, data = {}) => turns.follow({ type, data });
    const respond = (data) => {
      follow("assistant.turn_start");
      follow("assistant.message", data);
    };
    let ids = 0;
    return {
      point() {
        const messageId = `id${++ids}`;
        const steps = [() => turns.handedOver(messageId), () => follow("user.message", { messageId })];
        for (const step of pick([steps, steps.toReversed()])) step();
      },
      type: (content) => follow("user.message", { content, messageId: pick([`id${++ids}`, undefined]) }),
      dialog: () => follow(pick(["user_input.completed", "elicitation.completed", "tool.user_requested"])),
      work: () => respond({ content: "Working.", toolRequests: [{}] }),
      end(content) {
        respond({ content });
        return follow("assistant.idle");
      },
      fail(aborted) {
        if (!aborted) follow("session.error");
        return follow("assistant.idle", { aborted });
      },
    };
  },

  "OpenCode 1"() {
    const { turns, sessions } = openCode();
    const follow = turnFollowerV1(sessions);
    const part = (messageID, fields) =>
      follow({ type: "message.part.updated", properties: { part: { messageID, id: "part", ...fields } } });
    let ids = 0;
    let parentID;
    const prompt = (fields) => {
      parentID = `id${++ids}`;
      part(parentID, { type: "text", ...fields });
    };
    const respond = (fields, finish) => {
      const info = { id: `id${++ids}`, role: "assistant", parentID, time: {} };
      follow({ type: "message.updated", properties: { info } });
      part(info.id, fields);
      follow({ type: "message.updated", properties: { info: { ...info, time: { completed: 1 }, finish } } });
    };
    return {
      point: () => prompt({ text: pointer, metadata: { agentRelay: true } }),
      type: (text) => prompt({ text }),
      dialog: () => turns.withhold(),
      work: () => respond({ type: "tool" }, "tool-calls"),
      end(text) {
        respond({ type: "text", text }, "stop");
        return turns.finish();
      },
      fail: () => turns.abandon(),
    };
  },

  "OpenCode 2"() {
    const { turns, sessions } = openCode();
    const follower = turnFollowerV2(sessions);
    const follow = (type, data = {}) => follower({ type: `session.${type}`, data });
    let ids = 0;
    const prompt = (payload) => {
      const inboxID = `id${++ids}`;
      follow("inbox.enqueued", { inboxID, item: { type: "user", payload } });
      follow("inbox.delivered", { inboxID });
    };
    const respond = (text, finish) => {
      const assistantMessageID = `id${++ids}`;
      follow("step.started", { assistantMessageID });
      follow("text.ended", { assistantMessageID, ordinal: 0, text });
      follow("step.ended", { assistantMessageID, finish });
    };
    return {
      point: () => prompt({ text: pointer, metadata: { agentRelay: true } }),
      type: (text) => prompt({ text }),
      dialog: () => follow("shell.started"),
      work: () => respond("Working.", "tool-calls"),
      end(text) {
        respond(text, "stop");
        return turns.finish();
      },
      fail: (esc) => (esc ? follow("execution.interrupted") : turns.abandon()),
    };
  },
};

/** Stands for the Sessions of a plugin with one conversation. */
function openCode() {
  const turns = new Turns();
  return { turns, sessions: { turnsOf: () => turns, prompted: (_, fromRelay) => turns.prompt(fromRelay), isBusy: () => true } };
}

/** Returns a function that picks from a list, in the same way for the same seed. */
function picker(seed) {
  let state = seed;
  return (choices) => {
    state = (state * 48271) % 2147483647;
    return choices[Math.floor(state / 7) % choices.length];
  };
}

for (const [name, start] of Object.entries(drivers)) {
  test(`${name} gives a closing text exactly when the person had no say`, () => {
    const seen = { given: 0, keptBack: 0 };
    for (let seed = 1; seed <= conversations; seed++) {
      const pick = picker(seed);
      const tool = start(pick);
      const history = [];
      let personHadASay = false;
      const take = (step) => {
        history.push(step);
        personHadASay ||= step === "type" || step === "dialog";
        tool[step](pick(["Between ourselves", pointer]));
      };
      for (let turn = 0; turn < 8; turn++) {
        take(pick(["point", "point", "point", "type"]));
        for (let steps = pick([0, 1, 2, 4]); steps > 0; steps--) take(pick(["work", "work", "work", "point", "type", "dialog"]));
        const ending = pick(["end", "end", "fail", "esc"]);
        history.push(ending);
        const finished = ending === "end" ? tool.end(`text ${turn}`) : tool.fail(ending === "esc");
        const want = ending === "end" && !personHadASay ? `text ${turn}` : undefined;
        assert.equal(finished?.closing, want, `seed ${seed}: ${history.join(" ")}`);
        if (ending !== "end") continue;
        seen[personHadASay ? "keptBack" : "given"]++;
        personHadASay = false;
      }
    }
    assert.ok(Math.min(seen.given, seen.keptBack) > conversations, JSON.stringify(seen));
  });
}
