/** SearXNG's makers publish no build, so this runs its predecessor, searx, from Debian. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { installSearx } from '../../scripts/lib/setup.js'
import { open, tempFolder, until } from '../support/index.js'
import { freePort, serve } from '../support/servers.js'

async function startSearx(t, upstream) {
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
    general: { instance_name: 'Test' },
    brand: {},
    search: {
      safe_search: 0,
      autocomplete: '',
      default_lang: '',
      ban_time_on_fail: 0,
      max_ban_time_on_fail: 0,
    },
    server: {
      port,
      bind_address: '127.0.0.1',
      secret_key: 'only-for-this-test',
      base_url: false,
      http_protocol_version: '1.0',
    },
    ui: {
      static_path: '/usr/share/python3-searx/static',
      templates_path: '/usr/share/python3-searx/templates',
      default_theme: 'oscar',
      default_locale: '',
      categories_order: ['general'],
    },
    outgoing: { request_timeout: 30 },
    enabled_plugins: [],
    locales: { en: 'English' },
    doi_resolvers: { none: 'http://127.0.0.1/' },
    default_doi_resolver: 'none',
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

test('a real instance answers, takes a bang as text, and tells of an outage behind it', async (t) => {
  const hits = [{ url: 'https://tides.example/table', title: '潮汐表', text: 'High water at six' }]
  const upstream = await serve(t, {
    '/': (request, response) =>
      response.writeHead(request.url.includes('broken') ? 500 : 200).end(JSON.stringify({ hits })),
  })

  const uplink = await startSearx(t, upstream)
  assert.deepEqual(await uplink.search({ query: '!lo 潮汐' }), {
    engine: 'searxng',
    sources: [{ url: hits[0].url, title: '潮汐表', snippet: 'High water at six' }],
  })
  assert.match(decodeURIComponent(upstream.requests[0].url), /!lo.*潮汐/)
  await assert.rejects(uplink.search({ query: 'broken' }), /did not answer: local/)
})
