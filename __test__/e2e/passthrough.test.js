/** DSH's tools inside Jiuwen, in a real DSH with a real gateway. */
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { startWeb } from '../support/dsh.js'
import { startGatewayRelay } from '../support/gateway-relay.js'
import { until } from '../support/index.js'
import { callHost, startPair } from '../support/pair.js'
import { png } from '../support/pictures.js'
import { serve, startProxy } from '../support/servers.js'

test("DSH's tools inside Jiuwen", async (t) => {
  const site = await serve(t, {
    '/': '<p>Plums are ripe',
    '/picture': { body: png(40, 30) },
    '/hang': () => {},
  })
  const proxy = await startProxy(t)
  const { gateway, install, web, status, idle, session, set, addSkill } = await startPair(
    t,
    { fetch: { allowHosts: ['127.0.0.1'] } },
    { HTTP_PROXY: proxy.url },
  )
  addSkill('brew', 'description: Makes tea\n---\nBoil water. API_KEY=hunter2hunter2')
  const stock = (await gateway.rpc('permissions.tools.get')).tools
  const chat = await session()
  const file = (name) => join(install.cwd, name)
  const write = (name) => ['write', { file_path: name, content: 'x' }]
  const servers = async () =>
    (await gateway.rpc('mcp.list', { filter: 'local' })).items.map(({ name }) => name)
  const serverOf = async (id) => /\d, as (\S+)/.exec(await status(id))?.[1]
  const levels = async () => (await gateway.rpc('permissions.tools.get')).tools
  const logged = (id, from) =>
    web.run(
      (_, helper, own, start) =>
        helper
          .log(own)
          .slice(start)
          .filter(({ type }) => type.startsWith('tool/'))
          .map(({ type, data }) => data.name ?? type),
      id,
      from,
    )
  /** Has Jiuwen call DSH's tools, and returns what it got. */
  async function use(id, ...tools) {
    const calls = gateway.script(...callHost(...tools), { text: 'Done.' })
    const from = await web.send(id, 'Work')
    const turn = await web.turn(id, from)
    assert.deepEqual([turn.end.kind, calls.length], ['completed', 3], JSON.stringify(turn))
    return {
      ...turn,
      calls,
      results: calls[2].results.slice(-tools.length),
      log: await logged(id, from),
    }
  }
  /** Starts a turn whose tool hangs. */
  async function hang(...next) {
    const before = site.requests.length
    const calls = gateway.script(...callHost(['web_read', { url: `${site.url}/hang` }]), ...next)
    const from = await web.send(chat, 'Work')
    await until(() => site.requests.length > before).catch(() =>
      assert.fail(`The tool did not run: ${calls.at(-1)?.results.at(-1)}`),
    )
    return {
      calls,
      from,
      finish: () =>
        site.requests
          .at(-1)
          .socket.end(
            'HTTP/1.1 200 OK\r\ncontent-length: 4\r\ncache-control: no-store\r\n\r\nLate',
          ),
    }
  }

  await t.test('a page is read through web_fetch, as a logged call that shows once', async () => {
    const { results, log, reasoning, text } = await use(chat, ['web_fetch', { url: site.url }])
    assert.match(results[0], /Source: http[^]*Plums are ripe/)
    assert.deepEqual([log, text], [['web_fetch', 'tool/result'], 'Done.'])
    assert.doesNotMatch(reasoning, /Plums|\*\*▸\*\* `mcp_/)
  })

  await t.test('a host skill is listed, and loaded on demand with its secrets masked', async () => {
    const { results, calls } = await use(chat, ['skill', { name: 'brew' }])
    assert.match(calls[0].all, /## Skill: brew\\+nMakes tea\\+nLoad version/)
    assert.doesNotMatch(calls[0].all, /Boil water/)
    assert.match(results[0], /Boil water\. API_KEY=\[redacted\]/)
    assert.deepEqual(calls[0].said.slice(1), ['Work', 'Work'])
  })

  await t.test('Jiuwen is told that it gets no image from a tool', async () => {
    const { results } = await use(chat, ['web_read', { url: `${site.url}/picture`, mode: 'image' }])
    assert.match(results[0], /The image cannot be shown to you/)
  })

  await t.test('parallel calls each get their own result or error', async () => {
    const { results, log } = await use(
      chat,
      write('one'),
      ['read', { file_path: 'missing' }],
      ['web_read', { url: site.url }],
    )
    assert.deepEqual(
      [
        /Created/.test(results[0]),
        /Error.*missing/.test(results[1]),
        /Plums/.test(results[2]),
        log.length,
      ],
      [true, true, true, 6],
      results.join('\n'),
    )
  })

  await t.test('a write is refused under read-only', async () => {
    const id = await session()
    await web.command(id, '/permission read-only')
    const { results } = await use(id, write('refused'))
    assert.match(results[0], /read-only/)
    assert.ok(!existsSync(file('refused')))
    assert.equal((await web.say(id, 'Again')).text, 'OK')
  })

  await t.test('toolApproval dsh asks once for each call, however slow the answer', async (t) => {
    await set(t, { toolApproval: 'dsh', requestTimeoutMs: 30_000 })
    await web.answer('rejected')
    await use(chat, write('asked'))
    assert.deepEqual(
      [(await web.dialogs()).map(({ toolName }) => toolName), existsSync(file('asked'))],
      [['write'], false],
    )
    // Longer than the gateway's default limit on a call.
    await web.run(
      (_, { answers }) =>
        void answers.push(new Promise((resolve) => setTimeout(resolve, 36_000, 'allowed-once'))),
    )
    assert.match((await use(chat, write('asked'))).results[0], /Created/)
    assert.deepEqual([(await web.dialogs()).length, existsSync(file('asked'))], [2, true])
  })

  await t.test('a call needs the token and a running turn', async () => {
    const { url, headers } = (await gateway.rpc('mcp.show', { name: await serverOf(chat) })).item
    const call = (more, content = 'x') => {
      const body = JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'write', arguments: { file_path: 'stray', content } },
      })
      return fetch(url, {
        method: 'POST',
        body,
        headers: {
          'content-type': 'application/json',
          accept: 'application/json, text/event-stream',
          ...more,
        },
      })
    }
    assert.deepEqual(
      [(await call()).status, (await call({ Authorization: 'Bearer wrong' })).status],
      [401, 401],
    )
    // An event stream, whose pings keep a slow approval alive.
    assert.match(await (await call(headers)).text(), /^data: .*only during a turn/m)
    assert.equal(
      await call(headers, 'x'.repeat(9 << 20)).then(
        ({ status: code }) => code,
        () => 413,
      ),
      413,
    )
    assert.ok(!existsSync(file('stray')))
  })

  await t.test('Stop answers the waiting call, and the next turn has its tools', async () => {
    const server = await serverOf(chat)
    const { from } = await hang()
    await web.cancel(chat)
    assert.equal((await web.turn(chat, from)).end.kind, 'aborted')
    assert.match((await use(chat, ['web_read', { url: site.url }])).results[0], /Plums/)
    assert.equal(await serverOf(chat), server)
  })

  const relay = await startGatewayRelay(t, gateway.port)
  async function useRelay(subtest) {
    await web.update('uplink', { jiuwen: { gatewayURL: `ws://127.0.0.1:${relay.port}` } })
    subtest.after(() => web.update('uplink', { jiuwen: { gatewayURL: gateway.url } }))
  }
  await t.test(
    'the agent takes no further step after Stop, even if the cancel is slow to reach it',
    async (t) => {
      await useRelay(t)
      const { calls } = await hang()
      relay.hold()
      await web.cancel(chat)
      // The delay is the subject. It outlasts the plugin's pause before it answers a stopped call.
      await sleep(1000)
      relay.release()
      await relay.event('chat.interrupt_result')
      await idle(chat)
      assert.equal(calls.length, 2)
      assert.match((await use(chat, ['web_read', { url: site.url }])).results[0], /Plums/)
    },
  )

  await t.test('a message that arrives while a tool runs is not lost', async (t) => {
    await useRelay(t)
    for (const mode of ['steer', 'queue']) {
      await web.update('uplink', { fetch: { cacheTtlMs: 0 } })
      const { calls, finish } = await hang({
        text: [() => relay.accepted(`Also ${mode}`), 'First'],
      })
      await web.send(chat, `Also ${mode}`, mode)
      finish()
      await until(() => calls.at(-1).all.includes(`Also ${mode}`))
      await idle(chat)
      assert.equal(calls.at(-1).all.split(`Also ${mode}`).length, 2)
    }
  })

  await t.test('a call that outlasts its limit fails alone', async (t) => {
    await set(t, { toolCallTimeoutMs: 1500 })
    const { calls, from, finish } = await hang(...callHost(['web_read', { url: site.url }]), {
      text: 'Done.',
    })
    await until(() => calls.length > 2)
    assert.match(calls[2].results.at(-1), /no result within 1500 ms/)
    finish()
    assert.equal((await web.turn(chat, from)).text, 'Done.')
  })

  await t.test('the server is replaced only when the tools change, or it has gone', async (t) => {
    await use(chat, ['glob', { pattern: '*' }])
    const first = await serverOf(chat)
    await set(t, { toolAllowlist: 'core' })
    await web.run(
      (ctx) =>
        void ctx.get('tools').register({
          name: 'late',
          description: 'Late',
          passthrough: true,
          parameters: { type: 'object' },
          output: { schema: {}, render: () => [{ type: 'text', text: 'Came late' }] },
          execute: () => ({}),
        }),
    )
    const { calls, results } = await use(chat, ['late', {}])
    assert.match(calls[0].said.at(-1), /NAME: bash, edit, glob, grep, late, read, skill, write\./)
    assert.deepEqual([results, (await servers()).includes(first)], [['Came late'], false])
    await gateway.rpc('mcp.delete_custom', { name: await serverOf(chat) })
    assert.deepEqual((await use(chat, ['late', {}])).results, ['Came late'])
  })

  await t.test(
    'a subagent that Jiuwen starts runs on Jiuwen too, in a session of its own',
    async () => {
      const calls = gateway.script(
        ...callHost(['subagent', { description: 'Count', prompt: 'Count the plums' }]),
      )
      await web.say(chat, 'Delegate')
      const child = await until(() => calls.find(({ said }) => said[0].includes('Count the plums')))
      assert.doesNotMatch(child.said.join(), /Delegate$/)
      await until(() =>
        web
          .run((ctx) =>
            ctx
              .get('agents')
              .list()
              .every(({ status: state }) => state === 'idle'),
          )
          .then((isIdle) => isIdle && calls.length > 4),
      )
    },
  )

  await t.test(
    'a team is told nothing of tools that it cannot have, and the person is',
    async () => {
      const calls = gateway.script()
      await web.answer('allowed-once')
      assert.match(
        (await web.say(await web.session('jiuwen-swarm'), 'Read')).text,
        /team works without DSH's tools/,
      )
      assert.doesNotMatch(calls[0].all, /host-tools/)
    },
  )

  await t.test('a gateway on another machine gets no tools, which is said once', async (t) => {
    await web.update('uplink', { jiuwen: { gatewayURL: `ws://gateway.example:${gateway.port}` } })
    t.after(() => web.update('uplink', { jiuwen: { gatewayURL: gateway.url } }))
    const id = await web.session('jiuwen-default')
    const calls = gateway.script()
    const first = await web.say(id, 'One')
    assert.match(first.text, /without DSH's tools.*another machine/, JSON.stringify(first))
    assert.deepEqual(
      [(await web.say(id, 'Two')).text, /Boil water/.test(calls[0].all)],
      ['OK', true],
    )
    // Without DSH's tools it wants to be asked about Jiuwen's own, which would hold for all.
    await web.command(id, '/jiuwen permissions release')
  })

  await t.test("Jiuwen's own web tools are denied, so that DSH's are used", async () => {
    const calls = gateway.script({ tools: [['fetch_webpage', { url: site.url }]] })
    await web.answer()
    await web.say(chat, 'Read')
    assert.match(calls.at(-1).results.at(-1), /PERMISSION_DENIED.*tools\.mcp_fetch_webpage/)
    const { mcp_fetch_webpage, mcp_free_search, mcp_paid_search } = await levels()
    assert.deepEqual(
      [mcp_fetch_webpage, mcp_free_search, mcp_paid_search, await web.dialogs()],
      ['deny', 'deny', 'deny', []],
    )
  })

  await t.test("Jiuwen's own tools are denied where DSH's stand in", async () => {
    const calls = gateway.script({ tools: [['bash', { command: 'touch bypassed' }]] })
    await web.answer()
    await web.say(chat, 'Work')
    assert.deepEqual(
      [
        (await levels()).bash,
        (await levels()).subagent_spawn,
        existsSync(file('bypassed')),
        calls.length,
      ],
      ['deny', 'deny', false, 2],
    )
    await use(chat, write('allowed'))
    assert.deepEqual([existsSync(file('allowed')), await web.dialogs()], [true, []])
  })

  await t.test(
    'sessions that differ each get their own answer, and an idle one lets go',
    async (t) => {
      await set(t, { hideJiuwenBuiltins: 'off', mcpSessionIdleMs: 10_000 })
      const free = await web.session('jiuwen-default')
      await web.command(free, '/permission danger-full-access')
      const touch = (id, name) => (
        gateway.script({ tools: [['write_file', { file_path: file(name), content: 'x' }]] }),
        web.say(id, 'Work')
      )
      await touch(free, 'free')
      const server = await serverOf(free)
      assert.ok(server)
      assert.deepEqual(
        [(await levels()).write_file, existsSync(file('free')), await web.dialogs()],
        ['ask', true, []],
      )
      await until(async () => !(await servers()).includes(server))
      assert.equal((await levels()).write_file, 'deny')
      await web.command(chat, '/permission read-only')
      await web.say(free, 'Hello')
      await touch(chat, 'bound')
      assert.deepEqual([existsSync(file('bound')), await web.dialogs()], [false, []])
    },
  )

  await t.test(
    "what a killed DSH left is undone at the next start, but not the user's edit or a live DSH's",
    async (t) => {
      const held = await serverOf(await session())
      const other = await startWeb(t, install)
      // By the end of a turn, the other DSH has looked for what was left behind.
      await other.say(await other.session('jiuwen-default'), 'Hello')
      assert.ok((await servers()).includes(held))
      await other.stop()
      await gateway.rpc('permissions.tools.update', { tool: 'edit_file', level: 'ask' })
      await web.stop('SIGKILL')
      assert.equal((await levels()).bash, 'deny')
      const restarted = await startWeb(t, install)
      await until(async () => (await servers()).length === 0)
      assert.deepEqual(await levels(), { ...stock, edit_file: 'ask' })
      await gateway.rpc('permissions.tools.update', { tool: 'bash', level: 'ask' })
      assert.equal((await levels()).bash, 'ask', 'nothing of ours hides a later edit')
      await gateway.rpc('permissions.tools.update', { tool: 'bash', level: 'allow' })

      await restarted.say(await restarted.session('jiuwen-default'), 'Hello')
      assert.equal((await levels()).bash, 'deny')
      await restarted.stop()
      assert.deepEqual([await servers(), await levels()], [[], { ...stock, edit_file: 'ask' }])
      const ledger = () => JSON.parse(readFileSync(join(install.home, 'uplink/ledger.json')))
      // DSH may exit before the gateway has confirmed a deletion. That alone stays on record, until
      // the next start.
      assert.doesNotMatch(JSON.stringify(ledger()), /"bash"/)
      await startWeb(t, install)
      await until(() => Object.keys(ledger().gateways).length === 0)
      assert.deepEqual(ledger(), { version: 1, gateways: {} })
    },
  )
})
