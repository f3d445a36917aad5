/** An argument or a flag is obeyed, or refused by name. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { Engine } from '../lib/engine.js'
import { collect, exec, openLocal } from './support/index.js'
import { serve } from './support/servers.js'
import { KEY, startTavily } from './support/tavily.js'

test('each method of the API refuses what it would not obey, before any request', async (t) => {
  const { url, requests } = await serve(t, {})
  const uplink = openLocal(t, {}, { search: { baseURL: url }, jiuwen: { gatewayURL: url } })
  for (const [call, message] of [
    [() => uplink.fetch({ url, method: 'POST' }), /no argument method\. The arguments are url,/],
    [() => uplink.fetch({ url, limit: 5 }), /no argument limit\. Did you mean maxChars\?/],
    [() => uplink.fetch({ url }, { timeout: 5 }), /no option timeout\. The options are signal\./],
    [() => uplink.fetch({ url, source: 'http', waitFor: 'p' }), /waitFor needs the browser/],
    [() => uplink.convert('<p>', { find: 'x' }), /no argument find/],
    [() => uplink.search({ query: 'q', country: 'cn' }), /no argument country/],
    [() => uplink.research({ question: 'q', depth: 'fast' }), /no argument depth/],
    [() => collect(uplink.chat({ text: 'Hi', system: 'Be brief' })), /no argument system/],
    [() => collect(uplink.chat({ text: 'Hi' }, { model: 'a' })), /no option model/],
  ])
    await assert.rejects(call, { code: /_INVALID_ARGUMENT$/, message })
  assert.equal(requests.length, 0)
})

test('a field that a later DSH adds to its own request is no mistake', async (t) => {
  const site = await serve(t, { '/': '<p>The page' })
  const tavily = await startTavily(t)
  const engine = new Engine()
  engine.configure({
    fetch: { allowHosts: site.url },
    search: { baseURL: tavily.url, apiKey: KEY },
  })
  t.after(() => engine.close())
  const added = { llmProvider: 'deepseek' }
  const page = await engine.run((call) => call.provideFetch({ url: site.url, ...added }))
  assert.match(JSON.stringify(page), /The page/)
  const found = await engine.run((call) =>
    call.provideSearch({ query: 'q', maxResults: 2, ...added }),
  )
  assert.equal(found.sources.length, 2)
})

test('each command refuses a flag that it would not obey', async (t) => {
  const { url, requests } = await serve(t, {})
  const cli = fileURLToPath(new URL('../lib/cli/index.js', import.meta.url))
  const cases = [
    [`research q --base-url ${url} --topic news`, /no flag --topic\. That is a flag of search/],
    [`fetch ${url} --engine exa`, /fetch has no flag --engine\. .* The flags of fetch are --mode,/],
    [`fetch ${url} --max-char=5`, /Did you mean --max-chars\?/],
    [`fetch ${url} --mode a --mode b`, /takes --mode only once/],
    [`fetch ${url}/a ${url}/b`, /takes one URL/],
    [`search q --base-url ${url} --limit 3`, /Did you mean --max-results\?/],
    [`search q --base-url ${url} --site a.example`, /search has no flag --site/],
    ['logout --profile web', /logout has no flag --profile/],
    ['doctor one --profile other', /takes one profile/],
  ]
  const run = async ([line, message]) => {
    const { code, stderr } = await exec(process.execPath, [cli, ...line.split(' ')])
    assert.match(stderr, message)
    assert.equal(code, 2, line)
  }
  await Promise.all(cases.map(run))
  assert.equal(requests.length, 0)
})
