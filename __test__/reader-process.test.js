/** The document reader neither hangs its host nor outlives it. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { openLocal, until } from './support/index.js'
import { prose, times } from './support/pages.js'
import { endlessPdf, pdf, textAt } from './support/pdf.js'
import { processesWith } from './support/processes.js'
import { serve } from './support/servers.js'
import { nodeArguments, ON_LINUX, runWithFaults } from './support/system-faults.js'

const settings = { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false } }
const asPdf = (pages) => ({ headers: { 'content-type': 'application/pdf' }, body: pdf(pages) })
const ENDLESS = { headers: { 'content-type': 'application/pdf' }, body: endlessPdf() }
const PAGE = times(50, (line) => textAt(40, 750 - 14 * line, prose(line, 1)))
const readers = () =>
  processesWith('dsh-uplink-reader').filter(({ command }) => !command.includes('defunct'))
const readerOf = (pid) => until(() => readers().find(({ parent }) => parent === pid))

test('without pidfd_open, documents are read between shell commands', ON_LINUX, async (t) => {
  const site = await serve(t, { '/': asPdf([textAt(72, 700, 'Tide table')]) })
  const job = async (uplink, url) => {
    const { execFile } = await import('node:child_process')
    const texts = []
    for (let round = 0; round < 8; round++) {
      texts.push((await uplink.fetch({ url: `${url}/?${round}` })).markdown)
      await new Promise((resolve) => execFile('true', resolve))
    }
    return texts
  }
  const texts = await runWithFaults({ env: { NO_PIDFD: '1' }, settings }, job, site.url)
  assert.deepEqual(texts, Array(8).fill('<!-- Page 1 -->\n\nTide table'))
})

test('the reader ends with a host that is killed', ON_LINUX, async (t) => {
  const site = await serve(t, { '/': ENDLESS })
  const read = (uplink, url) => uplink.fetch({ url })
  const host = spawn(process.execPath, nodeArguments(settings, read, site.url))
  const { pid } = await readerOf(host.pid)
  /** In hundredths of a second. */
  function cpuTime() {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ')
      return fields[2] === 'Z' ? undefined : Number(fields[13])
    } catch {
      return undefined
    }
  }
  // By then it has the whole file.
  await until(() => cpuTime() > 30)
  host.kill('SIGKILL')
  await once(host, 'exit')
  const atKill = cpuTime() ?? Infinity
  await until(() => {
    assert.ok(!(cpuTime() > atKill + 100), 'it went on working')
    return cpuTime() === undefined
  })
})

test('a reader that is killed is reported as that, and the next try reads the file', async (t) => {
  const routes = { '/': ENDLESS }
  const site = await serve(t, routes)
  const uplink = openLocal(t)
  const reading = uplink.fetch({ url: site.url }).catch((error) => error)
  process.kill((await readerOf(process.pid)).pid, 'SIGKILL')
  const { message } = await reading
  assert.match(message, /reader was killed.*SIGKILL.*may be sound/)
  assert.doesNotMatch(message, /broken/)
  routes['/'] = asPdf(Array(300).fill(PAGE))
  assert.equal((await uplink.fetch({ url: site.url })).pages, 300)
})
