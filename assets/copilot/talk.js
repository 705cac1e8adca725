import { basename } from "node:path";
import { relay } from "../config.js";

const shownLines = 3;
const shownWidth = 200;

/** Words what a session reads and sends for its window, where Copilot folds commands and their output. */
export class Talk {
  /** @type {Map<string, string>} The probe's commands that are running, by tool call. */
  #commands = new Map();

  /**
   * @param {import("@github/copilot-sdk").SessionEvent} event
   * @returns {string | undefined} What to show the person.
   */
  follow({ type, data }) {
    if (type === "tool.execution_start" && data.toolName === "bash") {
      const { command } = /** @type {{ command?: unknown }} */ (data.arguments ?? {});
      if (typeof command === "string" && command.includes(basename(relay.probe))) {
        this.#commands.set(data.toolCallId, command);
      }
    }
    if (type !== "tool.execution_complete") return undefined;
    const command = this.#commands.get(data.toolCallId);
    this.#commands.delete(data.toolCallId);
    const output = data.result?.content;
    return command && output ? (describeRead(output) ?? describeSend(command, output)) : undefined;
  }
}

/**
 * What the window shows in place of pointers, which are mostly paths.
 * @param {string} pointers
 */
export function describePointers(pointers) {
  const senders = new Set(pointers.match(/(?<=^\[via Agent Relay — from )@\S+/gm));
  return `Agent Relay has a message from ${[...senders].join(", ")}`;
}

/** @param {string} output A message's first page has a heading, commands, a blank line and the text. */
function describeRead(output) {
  const page = output.match(
    /^\[via Agent Relay — ([^\n]*) · message \d+ · ref \w+\]\n(.*?\n)?\n(.*?)\n\[(end of Agent Relay|next page)/s,
  );
  if (!page || /^\[page (?!1 )/m.test(page[2] ?? "")) return undefined;
  const sender = page[1].match(/^from (@\S+)/)?.[1];
  return `${sender ? `Message from ${sender}` : "From the relay"}:\n${firstLines(page[3])}`;
}

/** @param {string} command @param {string} output */
function describeSend(command, output) {
  const send = command.match(/ --path '?\/send\?(\S*?)'? --body[ =](.*)/s);
  if (!send || !output.startsWith('{"ok":true')) return undefined;
  const query = new URLSearchParams(send[1]);
  const verb = query.has("reply_to") ? "Replied to" : "Sent to";
  const title = query.has("channel")
    ? `Posted in #${query.get("channel")}`
    : `${verb} @${query.get("to")}`;
  return `${escapeControls(title)}:\n${firstLines(bodyOf(send[2]))}`;
}

/** @param {string} rest What follows --body: a quoted word, or "-" and a here-document. */
function bodyOf(rest) {
  const hereDocument = rest.match(/^- *<<'(\w+)'\n(.*)\n\1\s*$/s);
  if (hereDocument) return hereDocument[2];
  return rest.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["$`\\])/g, "$1"),
  );
}

/** @param {string} text Each line gets a bar, so that none can pass for Copilot's own. */
function firstLines(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  const shown = lines.slice(0, shownLines).map((line) => {
    const start = [...line].slice(0, shownWidth).join("");
    return escapeControls(start.replaceAll("\t", " ")) + (start === line ? "" : "…");
  });
  if (lines.length > shownLines) shown.push("…");
  return shown.map((line) => `│ ${line}`).join("\n");
}

/** @param {string} text */
function escapeControls(text) {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
