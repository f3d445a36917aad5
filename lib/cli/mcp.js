/** `dsh-uplink mcp`: joins the addon's MCP server to standard input and output. */
import { once } from 'node:events'
import { terminalCatalogue } from '../catalogue.js'
import { Engine, processHost } from '../engine.js'
import { usageError } from './flags.js'
import { commandHost, indexSettings } from './profile.js'

/** @import { McpConnection } from '../native/binding.js' */
/** @typedef {{ root?: string[], [flag: string]: unknown }} Flags */

/** The setting that each flag gives. */
const SETTINGS = {
  'allow-host': 'fetch.allowHosts',
  'signed-in': 'fetch.signedInHosts',
  'link-style': 'fetch.linkStyle',
  'max-chars': 'fetch.maxChars',
  engine: 'search.engines',
  'searxng-url': 'search.searxng.baseURL',
  'base-url': 'search.baseURL',
  'max-results': 'search.maxResults',
  depth: 'search.searchDepth',
}

/**
 * Few people see a server's warnings, so a wrong value is refused and does not give way to a
 * default. A misspelt engine would otherwise send the queries to another one.
 * @param {Engine} engine
 * @param {Flags} flags
 */
async function settingsOf(engine, flags) {
  /** @type {Record<string, any>} */
  const settings = {}
  for (const [flag, path] of Object.entries(SETTINGS)) {
    if (flags[flag] === undefined) continue
    const { errors } = await engine.run((call) => call.validate({ [path]: flags[flag] }))
    if (errors[path]) throw usageError('badValue', { flag: `--${flag}`, problem: errors[path] })
    const names = path.split('.')
    const section = names.slice(0, -1).reduce((block, name) => (block[name] ??= {}), settings)
    section[names[names.length - 1]] = flags[flag]
  }
  return settings
}

/** @param {McpConnection} connection */
async function passInput(connection) {
  try {
    for await (const bytes of process.stdin) await connection.write(bytes)
  } catch {
    // An input that breaks has ended too.
  }
  await connection.write()
}

/**
 * @param {McpConnection} connection
 * @param {AbortSignal} signal
 */
async function passOutput(connection, signal) {
  for (let bytes = await connection.read(); bytes.length > 0; bytes = await connection.read())
    if (!process.stdout.write(bytes)) await once(process.stdout, 'drain', { signal })
}

/**
 * Serves until the client closes its end or a signal comes, and then ends the process.
 * @param {Flags} flags
 */
export async function serveMcp(flags) {
  const engine = new Engine({ ...processHost, ...commandHost, frontEnd: 'mcp' })
  const settings = { ...(await settingsOf(engine, flags)), research: await indexSettings() }
  for (const warning of engine.configure(settings)) console.error(warning)
  if (process.stdin.isTTY) console.error(terminalCatalogue().cli.mcpAtTerminal)

  const stopping = new AbortController()
  const stopped = once(stopping.signal, 'abort')
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort())
  process.stdout.on('error', () => stopping.abort())

  const connection = engine.mcp()
  void passInput(connection)
  const written = passOutput(connection, stopping.signal)
    .then(() => new Promise((resolve) => process.stdout.write('', resolve)))
    .catch(() => stopping.abort())
  try {
    await Promise.race([Promise.all([connection.serve(flags.root ?? []), written]), stopped])
  } finally {
    process.stdin.destroy()
    await engine.close()
  }
  // Output that the client has stopped reading would keep the process alive.
  process.exit()
}
