import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { installBrowser } from '../../scripts/lib/setup.js'
import { open, tempFolder, until } from './index.js'
import { freePort } from './servers.js'

export const executable = installBrowser()

export const openBrowser = (t, fetch) =>
  open(t, {
    fetch: { allowHosts: ['127.0.0.1', 'localhost'], cdpExecutable: executable, ...fetch },
  })

/** A browser of the user's own, with a debugging port. */
export async function startRemote(t, port) {
  port ??= await freePort()
  const offline = [
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    '--disable-background-networking',
    '--disable-component-update',
  ]
  const flags = [
    '--headless',
    '--disable-gpu',
    '--no-first-run',
    `--remote-debugging-port=${port}`,
    `--user-data-dir=${tempFolder()}`,
    ...offline,
  ]
  const child = spawn(
    executable,
    [...flags, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), 'about:blank'],
    { stdio: 'ignore', detached: true },
  )
  const exited = once(child, 'exit')
  const kill = () => (child.signalCode === null && process.kill(-child.pid, 'SIGKILL'), exited)
  t.after(kill)
  const url = `http://127.0.0.1:${port}`
  const get = (path) => fetch(`${url}/json/${path}`).then((reply) => reply.json())
  const tabs = async () => (await get('list')).filter(({ type }) => type === 'page').length
  await until(() => tabs().catch(() => 0), 'the browser to start')
  return { url, port, kill, tabs, socket: (await get('version')).webSocketDebuggerUrl }
}
