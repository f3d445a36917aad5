/**
 * Every subcommand of /jiuwen, with the real pair. Those that would reach the internet go to the
 * mock.
 */
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { addon } from '../../lib/addon.js'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { succeed } from '../support/dsh.js'
import { latch, until } from '../support/index.js'
import { startPair } from '../support/pair.js'

const rows = addon()
  .subcommands()
  .map(({ usage }) => usage.replace(/( [[A-Z].*| confirm)$/, ''))

test('/jiuwen', async (t) => {
  const { gateway, install, web, session, jiuwenId } = await startPair(t)
  const chat = await session()
  const untried = new Set(rows)
  async function run(line, expected, kind = 'success') {
    untried.delete(
      rows
        .filter((words) => `${line} `.startsWith(`${words} `))
        .toSorted()
        .at(-1),
    )
    const { text, ...result } = await web.command(chat, `/jiuwen ${line}`)
    assert.match(text, expected, `${line}: ${text}`)
    assert.equal(result.kind, kind, `${line}: ${text}`)
    assert.doesNotMatch(text, /scripted-key|Bearer \w|^\s*[[{]"/, line)
    return expected.exec(text)?.[1]
  }
  const each = async (cases, kind) => {
    for (const [line, expected] of Object.entries(cases)) await run(line, expected, kind)
  }

  await t.test('listings', () =>
    each({
      status: /version 0\.2\.7/,
      sessions: /^- dsh-\w+ · Hello · agent/,
      history: /- assistant · OK/,
      'plan-status': /^in_plan: no$/,
      workflows: /^None\.$/,
      models: /^- scripted-1 · OpenAI/,
      'models validate': /answers/,
      'model-info Scripted-1': /api_key: \[redacted\]/,
      skills: /^- skill-creator · installed · enabled/m,
      'skills installed': /skill-creator/,
      'skills search creator': /^result: - \[skill\] skill-creator/m,
      'skills show skill-creator': /content: /,
      'skill-info skill-creator': /^name: skill-creator/,
      'skills files skill-creator': /SKILL\.md/,
      'skills evolution skill-creator': /skill-creator/,
      'skills retrieval': /^enabled: /,
      'skills graph': /^exists: no/,
      'skills experience': /^None\.$/,
      marketplaces: /^- \S+ · https/,
      agents: /^- \S+ · builtin/,
      'agent statusline-setup': /name: statusline-setup/,
      tools: /Read · read_file/,
      templates: /^None\.$/,
      'group list': /^None\.$/,
      teams: /jiuwen_team/,
      'team snapshot': /members_source/,
      'team history': /^None\.$/,
      bindings: /^None\.$/,
      'cron meta': /default_mode: agent/,
      heartbeat: /^every: /,
      'heartbeat meta': /^min_interval_seconds/,
      schedule: /^None\.$/,
      'permissions overrides': /^None\.$/,
      'permissions scopes': /^None\.$/,
      hooks: /PreToolUse/,
      plugins: /skill-creator/,
      packages: /^None\.$/,
      extensions: /^None\.$/,
      help: /^Session: status, sessions/m,
      'help cron': /cron create NAME CRON PROMPT…: Create/,
      version: /0\.2\.7$/,
      updater: /install_mode/,
      'updater conf': /access_token: \[redacted\]/,
      config: /api_key: \[redacted\]/,
      health: /^every/,
      path: /^headless/,
      locale: /^preferred_language/,
      commands: /\/fork/,
      memory: /^rss_mb/,
      channels: /^- web$/m,
      vendors: /token_plan/,
      rsi: /^None\.$/,
      issues: /^None\.$/,
      harness: /native/,
      'document formats': /\.exe/,
      projects: /^- default/,
      'projects info default': /project_id: default/,
      'projects sessions default': /^- dsh-\w+ · Hello$/m,
      'projects cron default': /^None\.$/,
    }),
  )

  await t.test('jobs', async () => {
    const cron = await run('cron create daily "0 0 9 * * *" Say hello', /^id: (\S+)[^]*enabled: no/)
    const beat = await run('heartbeat create often 3600 Say hello', /^id: (\S+)[^]*disabled/)
    await each({
      [`cron update ${cron} name="every day"`]: /name: every day/,
      cron: /every day · 0 0 9 \* \* \* \* · off/,
      [`cron get ${cron}`]: /description: Say hello/,
      [`cron preview ${cron} 2`]: /^- .*T09:00.*\n- .*$/,
      [`cron toggle ${cron} on`]: /enabled: yes/,
      [`heartbeat update ${beat} prompt=Bye`]: /prompt: Bye/,
      'heartbeat jobs': /often · disabled/,
      [`heartbeat job ${beat}`]: /interval_seconds: 3600/,
      [`heartbeat toggle ${beat} on`]: /status: scheduled/,
      [`heartbeat preview ${beat} 1`]: /^- \d{4}-.*$/,
      'heartbeat set 7200': /every: 7200/,
    })
    for (const line of [`cron run ${cron} confirm`, `heartbeat run ${beat} confirm`]) {
      const calls = gateway.script()
      await run(line, /Started|accepted: yes/)
      await until(() => calls.length > 0, line)
    }
    await run(`cron delete ${cron}`, /Nothing was done/, 'error')
    await each({
      [`heartbeat cancel ${beat}`]: /Done/,
      [`heartbeat delete ${beat} confirm`]: /Deleted/,
      [`cron delete ${cron} confirm`]: /Deleted/,
      cron: /^None\.$/,
    })
  })

  await t.test('policy', async () => {
    const server = await run('mcp', /^- (dsh-tools-\w+) · connected/)
    await each({
      [`mcp show ${server}`]: /headers: \[redacted\]/,
      [`mcp cancel ${server}`]: /Done/,
      'mcp-reset': /Released/,
      mcp: /^None\.$/,
      'permissions release': /Released/,
    })
    await each({
      'permissions on': /now enforces its/,
      status: /^Ready[^]*permissions: enforced/,
      'permissions off confirm': /enforces no/,
    })
    await each({
      'permissions set-all ask confirm': /Set/,
      'permissions set bash DENY': /Set/,
      'permissions unset powershell confirm': /Unset/,
      permissions: /^(?![^]*powershell)[^]*bash: deny[^]*mcp_exec_command: ask/,
    })
    await each({
      'permissions rule add mine bash deny rm *': /id: mine/,
      'permissions rule update mine action=ask': /action: ask/,
      'permissions rules': /- mine · rm \* · ask/,
      'permissions rule delete mine confirm': /Deleted/,
    })
    await each({
      'plugins disable skill-creator': /Disabled/,
      plugins: /skill-creator · builtin · off/,
      'plugins enable skill-creator': /Enabled/,
      'skill-toggle skill-creator off': /Done/,
      skills: /skill-creator · installed · off/,
    })
  })

  await t.test('the turn', async () => {
    await each({
      'goal set Pick plums': /objective: Pick plums/,
      goal: /Pick plums/,
      'goal clear confirm': /Cleared/,
      compact: /^result: /,
      'btw What colour?': /^answer: OK/,
    })
    await run('supplement Hurry', /No turn is running/, 'error')
    const supplemented = latch()
    const calls = gateway.script(
      { text: ['Going', supplemented.wait] },
      { text: 'Hurrying', hold: new Promise(() => {}) },
    )
    const from = await web.send(chat, 'Count')
    await until(() => calls.length === 1)
    await run('supplement Hurry up', /Added/)
    supplemented.open()
    await until(() => calls[1]?.all.includes('Hurry up'))
    await web.streamed(chat, 'Hurrying')
    await run('interrupt', /Stopped/)
    assert.match((await web.turn(chat, from)).text, /Hurrying$/)
    await each({
      'mode agent.code.normal': /is agent\.code\.normal/,
      'model SCRIPTED-1': /is scripted-1/,
      status: /Model: scripted-1\nMode: agent\.code/,
      'mode default': /the default/,
    })
  })

  await t.test('files and projects', async () => {
    writeFileSync(join(install.cwd, 'notes.txt'), 'Notes')
    await run(`doc persist ${join(install.cwd, 'notes.txt')}`, /notes\.txt/)
    const {
      media_items: [upload],
    } = await gateway.rpc('document.persist', {
      session_id: await jiuwenId(chat),
      documents: [
        { type: 'document', filename: 'a.txt', mimeType: 'text/plain', base64Data: 'eA==' },
      ],
    })
    await run(`media discard ${upload.path} confirm`, /yes/)
    await succeed('git', ['init'], { cwd: install.cwd })
    const { project_id: id } = await gateway.rpc('project.create', {
      name: 'Old',
      project_dir: install.cwd,
      work_mode: 'code',
    })
    await each({
      [`projects rename ${id} New name`]: /Renamed/,
      [`projects pin ${id}`]: /Done/,
      [`projects info ${id}`]: /name: New name[^]*pinned: yes/,
      [`git ${id}`]: /project_id/,
    })
  })

  await t.test('the session', async () => {
    const first = await jiuwenId(chat)
    const copy = await run('fork', /^session_id: (\S+)/)
    await each({
      'rename 新 名字': /Renamed/,
      pin: /Done/,
      'projects pinned': /新 名字/,
      [`archive ${copy} confirm`]: /Archived/,
      archived: new RegExp(copy),
      [`unarchive ${copy}`]: /Restored/,
      [`switch ${copy}`]: /goes on/,
    })
    const calls = gateway.script()
    await web.say(chat, 'In the copy')
    assert.deepEqual([await jiuwenId(chat), /earlier-messages/.test(calls[0].all)], [copy, false])
    await each({
      'delete confirm': /Deleted/,
      [`switch ${first}`]: /goes on/,
      'unmap confirm': /new Jiuwen session/,
    })
    await run('rename Early', /no Jiuwen session yet/, 'error')
    await web.say(chat, 'Afresh')
    assert.match(calls[1].said[0], /earlier-messages[^]*Afresh$/)
  })

  await t.test("the gateway's refusals, and what is left out, are explained", () =>
    each(
      {
        'template show none': /refused.*不存在/,
        'template files none': /refused.*不存在/,
        'group show none': /refused.*不存在/,
        'group files none': /refused.*不存在/,
        'swarm-stop none confirm': /refused/,
        'extensions toggle none on': /refused.*none/,
        'skill-toggle none on': /refused.*none/,
        'switch none': /not found/,
        publish: /refused/,
        openai: /auth_missing/,
        'continue-queued': /no owner/,
        pause: /stuck/,
        resume: /left out/,
        assets: /does not serve/,
        recap: /does not serve/,
        context: /does not serve/,
        sesions: /Did you mean \/jiuwen sessions/,
      },
      'error',
    ),
  )

  await t.test('those that reach the internet send the right request', async (t) => {
    const mock = await startMockGateway()
    t.after(mock.close)
    await web.update('uplink', { jiuwen: { gatewayURL: mock.url } })
    for (const [line, method, params] of [
      ['skills online green tea', 'skills.online_search.search', { query: 'green tea' }],
      ['skills hub tea', 'skills.teamskillshub.search', { q: 'tea' }],
      ['marketplace toggle shop on', 'skills.marketplace.toggle', { name: 'shop', enabled: true }],
      ['updater check', 'updater.check', {}],
    ]) {
      await run(line, /unknown method/, 'error')
      assert.deepEqual(mock.requests.at(-1), { method, params })
    }
  })

  assert.deepEqual([...untried], [])
})
