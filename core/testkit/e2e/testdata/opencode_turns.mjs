// Plays the events of OpenCode 1.19.5, OpenCode 2.2.5 and Kilo 7.7.9 to the plugin. They were captured
// from a real window, and then cut down to the fields that it reads. A line with "scene" names what follows.
import { deepEqual } from "node:assert/strict";
import { EventEmitter, on } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { serveAs } from "../../../../assets/opencode/v1.js";
import { setup } from "../../../../assets/opencode/v2.js";
import { Poller } from "../../../../assets/poller.js";

const sent = "Closing.";
const keptBack = "(kept back)";

let finished = [];
Poller.prototype.report = () => {};
Poller.prototype.finish = (_token, turn) => turn && finished.push(turn.closing ?? keptBack);

function scenesOf(tool) {
  const scenes = {};
  let events;
  for (const line of readFileSync(new URL(`${tool}_events.jsonl`, import.meta.url), "utf8").trim().split("\n")) {
    const event = JSON.parse(line);
    if (event.scene) events = scenes[event.scene] = [];
    else events.push(event);
  }
  return scenes;
}

// Loads the plugin afresh, and returns the way to play it events and learn of the turns that they finish.
async function load(tool) {
  const parents = new Map();
  const get = async (id) => ({ parentID: parents.get(id), location: { directory: "/api" } });
  let take;
  if (tool === "opencode2") {
    const bus = new EventEmitter();
    const hook = async () => {};
    const subscribe = async function* () {
      for await (const [event] of on(bus, "event")) yield event;
    };
    const session = { hook, get: ({ sessionID }) => get(sessionID) };
    await setup({ location: { directory: "/api" }, session, tool: { hook }, shell: { hook }, permission: { hook }, event: { subscribe } });
    take = (event) => bus.emit("event", event);
  } else {
    const client = { session: { get: async ({ path }) => ({ data: await get(path.id) }) } };
    const hooks = await serveAs({ tool }, { client, directory: "/api" });
    take = (event) => hooks.event({ event });
  }
  return async (events) => {
    finished = [];
    for (const event of events) {
      const { id, sessionID = id, parentID } = event.data ?? event.properties.info ?? {};
      if (event.type === "session.created") parents.set(sessionID, parentID);
      await take(event);
      await settle();
    }
    return finished;
  };
}

const common = {
  typed: [keptBack],
  pointer: [sent],
  "typed during": [keptBack],
  "shell during": [sent], // OpenCode 1 refuses a ! line while it is busy
  shell: [keptBack],
  "after shell": [sent],
  question: [keptBack],
  approved: [sent],
  subagent: [sent],
};
const troubled = { refused: [], failed: [], interrupted: [], compact: [keptBack], "after compact": [sent] };
const expected = {
  kilo: common,
  opencode1: { ...common, ...troubled },
  opencode2: { ...common, ...troubled, "shell during": [keptBack], shell: [], "after shell": [keptBack] },
};

const rewrite = (events, from, to) => JSON.parse(JSON.stringify(events).replaceAll(from, to));

for (const [tool, want] of Object.entries(expected)) {
  const scenes = scenesOf(tool);
  const afterFirstTurn = async () => {
    const play = await load(tool);
    await play(scenes.typed);
    return play;
  };

  test(`${tool} gives the closing text of relay's turns only`, async () => {
    const play = await load(tool);
    const got = {};
    for (const [name, events] of Object.entries(scenes)) got[name] = await play(events);
    deepEqual(got, want);
  });

  test(`${tool} takes a pointer that the person pasted or added to for theirs`, async () => {
    const play = await afterFirstTurn();
    deepEqual(await play(rewrite(scenes.pointer, "agentRelay", "other")), [keptBack]);
    deepEqual(await play(rewrite(scenes.approved, "[via Agent", "See this: [via Agent")), [keptBack]);
  });

  test(`${tool} keeps back the turn after one of the person's that failed`, { skip: !scenes.failed }, async () => {
    const play = await afterFirstTurn();
    await play(rewrite(scenes.failed, "agentRelay", "other"));
    deepEqual(await play(scenes.pointer), [keptBack]);
    deepEqual(await play(scenes.approved), [sent]);
  });

  test(`${tool} keeps back a turn that went on after a refusal, which may hold words`, async () => {
    const play = await afterFirstTurn();
    deepEqual((await play(rewrite(scenes.approved, '"once"', '"reject"'))).includes(sent), false);
  });
}

// OpenCode 2 loads a plugin again while its turns go on.
test("opencode2 keeps back a turn whose beginning the plugin missed", async () => {
  const { typed, pointer } = scenesOf("opencode2");
  const play = await load("opencode2");
  await play(typed);
  deepEqual(await play(pointer.filter(({ type }) => type !== "session.execution.started")), [keptBack]);
});

test("kilo keeps back the turn of a queued prompt, though a pointer came just before it", async () => {
  const { typed, pointer } = scenesOf("kilo");
  const play = await load("kilo");
  await play(typed);
  deepEqual(await play([pointer[0], ...typed.filter(({ properties }) => properties.part?.text !== "Hello.")]), [keptBack]);
});
