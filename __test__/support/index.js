import { execFile } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Uplink } from '../../lib/core.js'
import { Engine } from '../../lib/engine.js'

// The developer's own keys, proxies, language and home must not reach a test.
for (const name of Object.keys(process.env)) {
  if (
    /^(https?_proxy|all_proxy|no_proxy|tavily_|jiuwen|deepseek_|bocha_|brave_|exa_|uplink_github_|lc_)/i.test(
      name,
    )
  )
    delete process.env[name]
}
// Chromium opens a file with a Chinese name only in a UTF-8 locale.
process.env.LANG = 'C.UTF-8'
const scratch = mkdtempSync(join(tmpdir(), 'uplink-test-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }))
process.env.DSH_HOME = tempFolder()

export function tempFolder() {
  return mkdtempSync(join(scratch, 'd-'))
}

export function open(t, settings) {
  const uplink = new Uplink(settings)
  t.after(() => uplink.close())
  return uplink
}

/** An instance that may fetch from the test's own servers. */
export function openLocal(t, fetch, others) {
  return open(t, { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false, ...fetch }, ...others })
}

export function setEnv(t, variables) {
  const before = { ...process.env }
  Object.assign(process.env, variables)
  t.after(() => {
    for (const name of Object.keys(variables)) {
      if (name in before) process.env[name] = before[name]
      else delete process.env[name]
    }
  })
}

/**
 * Waits for an event by asking `condition`, less often the longer it takes. `ms` only ends a test
 * that would otherwise hang.
 */
export async function until(condition, what = String(condition), ms = 120_000) {
  const started = Date.now()
  for (let waited = 0; waited < ms; waited = Date.now() - started) {
    const value = await condition()
    if (value) return value
    await sleep(Math.min(10 + waited / 10, 500))
  }
  throw new Error(`Gave up waiting for ${what}`)
}

/**
 * Runs a test of one of the plugin's own timeouts, in which other work must fit into that timeout.
 * `run(scale)` multiplies all of its durations by `scale`. A slow machine passes at a larger scale,
 * while a wrong timeout fails at every scale.
 */
export async function withTimeScale(t, run) {
  for (const scale of [1, 4]) {
    try {
      return await run(scale)
    } catch (error) {
      t.diagnostic(`Failed at time scale ${scale}, so a larger one follows: ${error.message}`)
    }
  }
  return run(16)
}

/** Holds a server's or a model's answer in `wait()` until the test calls `open()`. */
export function latch() {
  let release
  const opened = new Promise((resolve) => (release = resolve))
  return { wait: () => opened, open: () => release() }
}

/** Never rejects. `code` is null if the process had to be killed. */
export function exec(command, args, options) {
  return new Promise((resolve) => {
    const all = { timeout: 120_000, killSignal: 'SIGKILL', maxBuffer: 1 << 26, ...options }
    execFile(command, args, all, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    ).stdin.end()
  })
}

export async function collect(chunks) {
  const all = []
  for await (const chunk of chunks) all.push(chunk)
  const joined = (type) =>
    all.flatMap((chunk) => (chunk.type === type ? [chunk.text] : [])).join('')
  return { chunks: all, text: joined('text-delta'), reasoning: joined('reasoning-delta') }
}

/** The tools, as the DSH glue runs them. */
export function openTools(t, settings) {
  const engine = new Engine()
  engine.configure(settings)
  t.after(() => engine.close())
  return {
    names: () => engine.tools().map(({ name }) => name),
    schemas: () => engine.tools(),
    async call(name, input) {
      const reply = await engine.run((call) => call.tool(name, input))
      if (!reply.paths) return reply.text
      // In DSH, its file service does this. The end-to-end tests use the real one.
      const index = reply.paths.findIndex((path) => existsSync(path))
      const path = reply.paths.at(index)
      const lookup =
        index < 0 ? { index: 0, path } : { index, path, type: 'file', bytes: readFileSync(path) }
      return (await engine.run((call) => call.readDocument(input, lookup))).text
    },
  }
}
