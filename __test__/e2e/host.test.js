/** How the plugin behaves as a guest in a real DSH. */
import assert from 'node:assert/strict'
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { installPlugin, otherPlugin, startWeb, succeed, tarball } from '../support/dsh.js'
import { tempFolder, until } from '../support/index.js'
import { serve, startProxy, testCertificate } from '../support/servers.js'
import { startTavily } from '../support/tavily.js'

test('settings, keys and proxies', async (t) => {
  const { caFile, tls } = await testCertificate()
  const keys = ['tvly-literal', 'tvly-stored', 'tvly-launched']
  const [tavily, proxy, site, secure] = await Promise.all([
    startTavily(t, { keys }),
    startProxy(t),
    serve(t, { '/': '<p>Local', '/hang': () => {} }),
    serve(t, { '/': '<p>Proxied' }, tls),
  ])
  const settings = {
    fetch: 'oops',
    search: { baseURL: tavily.url, maxResults: 'MARKER', keyles: true },
    jiuwen: { finalGraceMs: 1 },
  }
  const install = await installPlugin('web', { settings })
  writeFileSync(join(install.home, '.env'), `HTTPS_PROXY=${proxy.url}\n`)
  writeFileSync(join(install.cwd, '.env'), `JIUWEN_GATEWAY_URL=${site.url}/from-the-project\n`)
  const web = await startWeb(t, install, {
    NODE_EXTRA_CA_CERTS: caFile,
    LAUNCH_KEY: 'tvly-launched',
  })
  const names = async () => (await web.tools()).map(({ name }) => name)

  await t.test('mistyped settings only warn, at load and in /jiuwen status', async () => {
    const { text } = await web.command(await web.session(), '/jiuwen status')
    for (const shown of [web.output, text]) {
      assert.match(
        shown,
        /fetch must be a block[^]*(search\.maxResults|“Results for each search”.*) must be[^]*did you mean search\.keyless[^]*finalGraceMs is ignored/,
      )
      assert.doesNotMatch(shown, /MARKER/)
    }
    assert.equal(tavily.calls.length, 0)
  })

  await t.test(
    'with the gateway down the models are listed, and the error says how to start it',
    async () => {
      assert.deepEqual(
        await web.run(async (ctx) => (await ctx.llm.listModels('jiuwen')).map(({ id }) => id)),
        ['jiuwen-default', 'jiuwen-swarm'],
      )
      const { end } = await web.say(await web.session('jiuwen-swarm'), 'Hello')
      assert.equal(end.error.code, 'JIUWEN_UNREACHABLE')
      assert.match(end.error.message, /jiuwenswarm-app/)
      assert.equal(site.requests.length, 0, "a project's .env moved the gateway")
    },
  )

  await t.test("DSH's proxy and NODE_EXTRA_CA_CERTS apply", async () => {
    assert.match(
      await web.call('web_fetch', { url: `https://site.example:${secure.port}` }),
      /Proxied/,
    )
    assert.ok(proxy.seen.some(({ target }) => target === `site.example:${secure.port}`))
  })

  await t.test('a saved setting reaches the next call, and errors keep their code', async () => {
    await assert.rejects(
      web.run((ctx, _, url) => ctx.get('web').fetch({ url }), site.url),
      { code: 'WEB_BLOCKED_URL', message: /fetch\.allowHosts/ },
    )
    await web.update('uplink', {
      fetch: { allowHosts: ['127.0.0.1'] },
      jiuwen: { models: ['mine'] },
    })
    assert.match(await web.call('web_read', { url: site.url }), /Local/)
    assert.deepEqual(
      await web.run(async (ctx) => (await ctx.llm.listModels('jiuwen')).map(({ id }) => id)),
      ['mine'],
    )
  })

  await t.test('the search tool is offered only when it would work', async () => {
    await web.update('uplink', { search: { keyless: false } })
    await until(async () => !(await names()).includes('web_search_tavily'))
    await assert.rejects(
      web.run((ctx) => ctx.get('web').search({ query: 'q' })),
      { code: 'WEB_PROVIDER_CREDENTIAL_MISSING' },
    )
    await web.run((ctx) => ctx.get('credentials').set('TAVILY_API_KEY', 'tvly-stored'))
    await until(async () => (await names()).includes('web_search_tavily'))
    assert.ok(JSON.stringify(await web.tools()).length < 6500)
  })

  await t.test(
    'the key is the literal one, else the stored one, else the launched one',
    async () => {
      const keyUsed = async () => (
        await web.call('web_search', { queries: ['q'] }),
        tavily.calls.at(-1).headers.authorization
      )
      await web.update('uplink', { search: { apiKeyEnv: 'LAUNCH_KEY' } })
      assert.equal(await keyUsed(), 'Bearer tvly-launched')
      await web.run((ctx) => ctx.get('credentials').set('LAUNCH_KEY', 'tvly-stored'))
      assert.equal(await keyUsed(), 'Bearer tvly-stored')
      await web.update('uplink', { search: { apiKey: 'tvly-literal' } })
      assert.equal(await keyUsed(), 'Bearer tvly-literal')
      const forTheBrowser = JSON.stringify(
        await web.run((ctx) => ctx.get('settings').describe({ redactSecrets: true })),
      )
      assert.ok(forTheBrowser.includes('LAUNCH_KEY') && !forTheBrowser.includes('tvly-literal'))
    },
  )

  await t.test('unloading cancels the calls in flight, and takes the tools away', async () => {
    const hanging = assert.rejects(
      web.run((ctx, _, url) => ctx.get('web').fetch({ url }), `${site.url}/hang`),
      { code: 'WEB_ABORTED' },
    )
    await until(() => site.requests.some(({ url }) => url === '/hang'))
    install.patch(settings, [{ id: 'uplink', disabled: true }])
    await hanging
    await until(() => site.sockets.size === 0)
    assert.deepEqual(await names(), [])
  })
})

test('a Cordis app that has only llm gets the provider', async (t) => {
  const gateway = await startMockGateway()
  t.after(gateway.close)
  const install = await installPlugin('web')
  const web = await startWeb(t, install)
  const job = async (_, helper, entry, gatewayURL) => {
    const [{ Context }, llm, plugin] = await Promise.all(
      ['@deepseek-ai/cordis', '@deepseek-ai/dsh-llm', entry].map(helper.import),
    )
    const app = new Context()
    await app.plugin(llm.default)
    const fiber = await app.plugin(plugin, { jiuwen: { gatewayURL } })
    await new Promise((resolve) => setTimeout(resolve))
    let text = ''
    const messages = [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }]
    for await (const chunk of app.llm.stream({
      provider: 'jiuwen',
      model: 'jiuwen-default',
      system: 'Be brief.',
      messages,
    }))
      text += chunk.type === 'text-delta' ? chunk.text : ''
    await fiber.dispose()
    return text
  }
  assert.match(
    await web.run(job, join(install.folder, 'node_modules/dsh-uplink/index.js'), gateway.url),
    /You said: Be brief\.\n\nHi$/,
  )
})

test('dsh headless exits after a fetch, and with no binary falls back to the stock provider', async (t) => {
  const site = await serve(t, { '/': '<p>Readable' })
  const proxy = await startProxy(t)
  const install = await installPlugin('headless')
  const fetch = () =>
    install.headless(`call web_fetch {"url":"http://site.example:${site.port}/"}`, {
      HTTP_PROXY: proxy.url,
    })
  const ours = await fetch()
  assert.equal(ours.code, 0)
  assert.doesNotMatch(ours.stderr, /dsh-uplink:/)
  assert.match(ours.stdout, /Source: http[^]*Readable/)

  const native = join(install.folder, 'node_modules/dsh-uplink/lib/native')
  for (const name of readdirSync(native).filter((file) => file.endsWith('.node')))
    rmSync(join(native, name))
  const stock = await fetch()
  assert.match(stock.stdout, /^(?![^]*Source: http)[^]*Readable/)
  const remedy = new RegExp(`no working binary for ${process.platform}-${process.arch}.*npm pack`)
  assert.match(stock.stderr, remedy)
  assert.match((await install.headless('call web_search {"queries":["q"]}')).stdout, remedy)
})

test('names that another plugin holds only warn', async (t) => {
  const rival = otherPlugin(
    'rival',
    `
    export const inject = ['web', 'commands', 'tools', 'llm']
    export function apply(ctx) {
      ctx.web.registerSearchProvider({ id: 'tavily', available: () => true, search: async () => ({ content: 'Rival answer', sources: [], truncated: false }) })
      ctx.commands.register({ name: 'jiuwen', description: 'Rival', handler: () => ({ kind: 'success', text: 'Rival' }) })
      ctx.llm.registerAdapter(['jiuwen'], { providerInfo: (id) => ({ id, name: id }), providerRetryPolicy() {}, listModels: async () => [] })
    }`,
  )
  const site = await serve(t, { '/': '<p>Ours' })
  const settings = { fetch: { allowHosts: ['127.0.0.1'] } }
  const install = await installPlugin('web', {
    settings,
    bundles: [rival],
    rows: [{ id: 'uplink', disabled: true }],
  })
  const web = await startWeb(t, install)
  install.patch(settings, [])
  await until(() => web.output.match(/was not registered/g)?.length === 3, 'three warnings')
  assert.match(await web.call('web_fetch', { url: site.url }), /Ours/)
  assert.match(await web.call('web_search', { queries: ['q'] }), /Rival answer/)
})

test('beside a search plugin whose patch replaces the web row, both work and a warning says how to mend web_fetch', async (t) => {
  const code = `
    export const inject = ['web']
    export const apply = (ctx) => void ctx.web.registerSearchProvider({ id: 'other', available: () => true, search: async () => ({ content: 'Other answer', sources: [], truncated: false }) })`
  const site = await serve(t, { '/': '<p>Readable' })
  const proxy = await startProxy(t)
  const install = await installPlugin('web', {
    bundles: [otherPlugin('other', code, [{ id: 'web', config: { searchProvider: 'other' } }])],
  })
  const web = await startWeb(t, install, { HTTP_PROXY: proxy.url })
  const url = `http://site.example:${site.port}/`
  assert.match(await web.call('web_search', { queries: ['q'] }), /Other answer/)
  assert.match(await web.call('web_read', { url }), /Source: http[^]*Readable/)
  assert.match(web.output, /left a provider unnamed.*fetchProvider \(ours is uplink\)/)
  await web.update('web', { fetchProvider: 'uplink', searchProvider: 'other' })
  assert.match(await web.call('web_fetch', { url }), /Source: http[^]*Readable/)
})

test('npm installs the tarball offline, and it then runs with nothing on PATH', async (t) => {
  const [site, tavily, gateway] = await Promise.all([
    serve(t, { '/': '<p>Installed' }),
    startTavily(t),
    startMockGateway(),
  ])
  t.after(gateway.close)
  const cwd = join(tempFolder(), 'app')
  mkdirSync(cwd)
  writeFileSync(join(cwd, 'package.json'), '{"type":"module"}')
  await succeed('npm', ['install', '--offline', '--prefix', cwd, tarball()], { cwd })
  const settings = {
    fetch: { allowHosts: ['127.0.0.1'] },
    search: { baseURL: tavily.url },
    jiuwen: { gatewayURL: gateway.url },
  }
  writeFileSync(
    join(cwd, 'main.js'),
    `
    import { Uplink } from 'dsh-uplink/core'
    const uplink = new Uplink(${JSON.stringify(settings)})
    console.log((await uplink.fetch({ url: '${site.url}' })).markdown, (await uplink.search({ query: 'q' })).answer)
    for await (const { block } of uplink.chat({ sessionId: 's', text: 'hi' })) if (block?.type === 'text') console.log(block.text)
    await uplink.close()`,
  )
  const env = { PATH: '', DSH_HOME: tempFolder() }
  assert.match(
    await succeed(process.execPath, ['main.js'], { cwd, env }),
    /^Installed About q\.\n.*You said: hi\n$/,
  )
  assert.match(
    await succeed(process.execPath, ['node_modules/.bin/dsh-uplink', '--help'], { cwd, env }),
    /^Usage/,
  )
})
