import { execFile } from "node:child_process";
import { readdir, readFile, readlink, realpath } from "node:fs/promises";
import { promisify } from "node:util";

/** @typedef {{ pid: number, folder: string, args: string[] }} Process */

/**
 * Returns the terminal windows that show a folder's conversations from OpenCode 2's background
 * service. The service tells a plugin nothing of its clients, so they are found as processes.
 * @param {string} directory
 */
export async function serviceWindows(directory) {
  const folder = await realpath(directory);
  const all = process.platform === "linux" ? await processesFromProc() : await processesFromLsof();
  return all.filter((p) => p.folder === folder && isServiceWindow(p.args)).map((p) => p.pid);
}

/** @param {number} pid */
export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** @param {string[]} args */
function isServiceWindow(args) {
  const showsNothing = ["serve", "service", "api", "acp"].includes(args[0]);
  return !showsNothing && !args.some((arg) => /^--(standalone|server)(=|$)/.test(arg));
}

/** @returns {Promise<Process[]>} Those that run this same program. */
async function processesFromProc() {
  const pids = (await readdir("/proc")).map(Number).filter(Number.isInteger);
  const reads = pids.map(async (pid) => {
    if ((await readlink(`/proc/${pid}/exe`)) !== process.execPath) return [];
    const args = (await readFile(`/proc/${pid}/cmdline`, "utf8")).split("\0").slice(1);
    return [{ pid, folder: await readlink(`/proc/${pid}/cwd`), args }];
  });
  return (await Promise.all(reads.map((read) => read.catch(() => [])))).flat();
}

/** @returns {Promise<Process[]>} Those whose program is called opencode. */
async function processesFromLsof() {
  const run = promisify(execFile);
  const { stdout } = await run("lsof", ["-a", "-c", "opencode", "-d", "cwd", "-Fpn"]);
  const reads = [...stdout.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(async ([, pid, folder]) => {
    const line = (await run("ps", ["-o", "args=", "-p", pid])).stdout;
    return [{ pid: Number(pid), folder, args: line.trim().split(" ").slice(1) }];
  });
  return (await Promise.all(reads.map((read) => read.catch(() => [])))).flat();
}
