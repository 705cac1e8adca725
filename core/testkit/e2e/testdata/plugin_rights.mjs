import { equal } from "node:assert/strict";
import { test } from "node:test";
import { AutoApproval, hasAutoFlag, rightsOf } from "../../../../assets/opencode/rights.js";
import { rightsInOhMyPi } from "../../../../assets/pi/omp-rights.js";

const shellAsks = { rules: [{ pattern: "*", action: "ask" }], subagents: [] };

test("a suspended window that approves every prompt is not confined", () => {
  const approval = new AutoApproval();
  approval.declare(true);
  approval.noteOpen(60_000);
  approval.noteApproved(60_000);
  equal(rightsOf(shellAsks, approval.isOn), undefined);
  approval.noteApproved(10);
  equal(rightsOf(shellAsks, approval.isOn), "free");
});

test("a stray key makes a window that asks unknown, until a prompt stays open", () => {
  const approval = new AutoApproval();
  approval.declare(false);
  approval.noteApproved(10);
  equal(rightsOf(shellAsks, approval.isOn), undefined);
  approval.noteOpen(60_000);
  equal(rightsOf(shellAsks, approval.isOn), "confined");
});

test("a word of the first prompt is no flag", () => {
  equal(hasAutoFlag("opencode --prompt explain --auto to me".split(" "), false), undefined);
  equal(hasAutoFlag("opencode --auto --prompt hello".split(" "), false), true);
  equal(hasAutoFlag(["opencode", "--prompt", "explain --auto to me"], true), false);
  equal(hasAutoFlag(["opencode", "--prompt", "hello", "--auto"], true), true);
});

test("oh-my-pi's settings count as it counts them", () => {
  const rights = (settings) => rightsInOhMyPi(new Map(Object.entries(settings)), true);
  const asks = { "tools.approvalMode": "always-ask" };
  const allowAll = { match: "*", approval: "allow" };
  equal(rights({}), "free");
  equal(rights(asks), "confined");
  equal(rights({ ...asks, "bash.patterns": [allowAll] }), "free");
  equal(rights({ ...asks, "bash.patterns": [{ match: "*", approval: "ask" }, allowAll] }), "free");
  equal(rights({ ...asks, "bash.patterns": [allowAll], "tools.approval": { bash: "deny" } }), "confined");
  equal(rights({ ...asks, "bash.patterns": { "*": "allow" } }), "confined");
});
