/** `dsh-uplink mcp`, with the protocol's official client or as a bare process. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { root } from '../../scripts/lib/run.js'
import { tempFolder, until } from './index.js'

export const COMMAND = [join(root, 'lib/cli/index.js'), 'mcp']
export const LOCAL = ['--allow-host', '127.0.0.1']
/** The client's two ways to connect. They differ in how a server asks it for something. */
export const REVISIONS = { '2025-11-25': 'legacy', '2026-07-28': { pin: '2026-07-28' } }

/** Returns the variables with which the command finds this program as its browser. */
export function withBrowser(executable) {
  const folder = tempFolder()
  symlinkSync(executable, join(folder, 'google-chrome-stable'))
  return { PATH: folder + delimiter + process.env.PATH }
}

/** `roots` and `elicit` answer the server's requests. Without one, the client lacks that capability. */
export async function connect(t, flags = [], { env, roots, elicit, mode = 'legacy' } = {}) {
  const capabilities = {
    ...(roots && { roots: { listChanged: true } }),
    ...(elicit && { elicitation: {} }),
  }
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities, versionNegotiation: { mode } },
  )
  if (roots)
    client.setRequestHandler('roots/list', () => ({ roots: roots().map((uri) => ({ uri })) }))
  if (elicit) client.setRequestHandler('elicitation/create', elicit)
  t.after(() => client.close())
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [...COMMAND, ...flags],
      env: { ...process.env, ...env },
    }),
  )
  const call = (name, input, options) =>
    client.callTool({ name, arguments: input }, { timeout: 120_000, ...options })
  /** Returns the text of a call, and throws it if the call ends the other way. */
  const textIf = (isError) => async (name, input) => {
    const result = await call(name, input)
    if (result.isError !== isError) throw new Error(`Unexpected: ${result.content[0].text}`)
    return result.content[0].text
  }
  return { client, call, text: textIf(false), refusal: textIf(true) }
}

/** Starts the server and shakes hands, for a test that watches its streams or its end. */
export async function startBare(t, flags, env) {
  const child = spawn(process.execPath, [...COMMAND, ...flags], { env: { ...process.env, ...env } })
  t.after(() => child.kill('SIGKILL'))
  const server = { child, closed: once(child, 'close'), lines: [], stderr: '', send, answerTo }
  createInterface(child.stdout).on('line', (line) => server.lines.push(line))
  child.stderr.on('data', (data) => (server.stderr += data))

  function send(id, method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`)
  }
  function answerTo(id) {
    return until(() => server.lines.map((line) => JSON.parse(line)).find((one) => one.id === id))
  }
  const clientInfo = { name: 'test', version: '1' }
  send(0, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo })
  await answerTo(0)
  send(undefined, 'notifications/initialized')
  return server
}
