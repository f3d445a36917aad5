/** SearXNG's makers publish no build, so this runs its predecessor, searx, from Debian. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { installSearx } from '../../scripts/lib/setup.js'
import { open, tempFolder, until } from '../support/index.js'
import { freePort, serve } from '../support/servers.js'

async function startSearx(t, upstream, formats) {
  const port = await freePort()
  const engine = {
    name: 'local',
    shortcut: 'lo',
    engine: 'json_engine',
    categories: 'general',
    enable_http: true,
    search_url: `${upstream.url}/?q={query}`,
    results_query: 'hits',
    url_query: 'url',
    title_query: 'title',
    content_query: 'text',
  }
  const settings = {
    use_default_settings: { engines: { keep_only: [] } },
    search: { formats },
    server: { port, bind_address: '127.0.0.1', secret_key: 'only-for-this-test' },
    engines: [engine],
  }
  const path = join(tempFolder(), 'settings.yml')
  writeFileSync(path, JSON.stringify(settings))
  const env = { PATH: '/usr/bin', SEARX_SETTINGS_PATH: path }
  const child = spawn(installSearx(), { env, stdio: 'ignore' })
  t.after(() => child.kill('SIGKILL'))
  const baseURL = `http://127.0.0.1:${port}`
  await until(() => fetch(baseURL).catch(() => false), 'searx to listen')
  return open(t, { search: { engines: ['searxng'], searxng: { baseURL } } })
}

test('a real instance', async (t) => {
  const hits = [{ url: 'https://tides.example/table', title: '潮汐表', text: 'High water at six' }]
  const upstream = await serve(t, {
    '/': (request, response) =>
      response.writeHead(request.url.includes('broken') ? 500 : 200).end(JSON.stringify({ hits })),
  })

  await t.test('answers, takes a bang as text, and tells of an outage behind it', async (t) => {
    const uplink = await startSearx(t, upstream, ['html', 'json'])
    assert.deepEqual(await uplink.search({ query: '!lo 潮汐' }), {
      engine: 'searxng',
      sources: [{ url: hits[0].url, title: '潮汐表', snippet: 'High water at six' }],
    })
    assert.match(decodeURIComponent(upstream.requests[0].url), /!lo.*潮汐/)
    await assert.rejects(uplink.search({ query: 'broken' }), /did not answer: local/)
  })

  await t.test('with no JSON, the error names its setting', async (t) => {
    const uplink = await startSearx(t, upstream, ['html'])
    await assert.rejects(uplink.search({ query: 'tides' }), /search\.formats/)
  })
})
