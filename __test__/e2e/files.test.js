/** Local and attached files on their way to a model, in a real DSH. */
import assert from 'node:assert/strict'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { addWorkspace } from '../support/chat-page.js'
import { installPlugin, otherPlugin, startWeb } from '../support/dsh.js'
import { tempFolder } from '../support/index.js'
import { docxParts, zip } from '../support/packages.js'
import { pdf, SCAN, textAt } from '../support/pdf.js'
import { openUi, shows } from '../support/ui.js'

const paragraph = (text, properties = '') => `<w:p>${properties}<w:r><w:t>${text}</w:t></w:r></w:p>`
const heading = (text) => paragraph(text, '<w:pPr><w:outlineLvl w:val="0"/></w:pPr>')
const REPORT = zip(
  docxParts(
    heading('Tides') +
      paragraph('High water is at noon.') +
      heading('Fees') +
      paragraph('A berth costs 40 yuan.'),
  ),
)

/** Rules that somebody wrote for DSH's own `read`, and that know nothing of our tool. */
const RULES = `
  export const inject = ['tools']
  const reads = (call, word) => call.name === 'read' && call.arguments.file_path.includes(word)
  export function apply(ctx) {
    ctx.on('tools/pre-execute', (call, next) =>
      reads(call, 'denied') ? { kind: 'deny', reason: 'That is private.' }
        : reads(call, 'asked') ? { kind: 'ask', reason: 'May it?' } : next())
    ctx.tools.guard((call) => (reads(call, 'guarded') ? 'That is guarded.' : undefined))
  }`

test('read_document reads what read could', async (t) => {
  const install = await installPlugin('web', { bundles: [otherPlugin('rules', RULES)] })
  const web = await startWeb(t, install)
  const save = (name, content, folder = install.cwd) => (
    writeFileSync(join(folder, name), content),
    join(folder, name)
  )
  const read = (path, more) => web.call('read_document', { path, ...more })

  await t.test(
    "a path is relative to the session's directory, and may lead outside it",
    async () => {
      const inner = join(install.cwd, '资料')
      mkdirSync(inner)
      save('年度 报告.docx', REPORT, inner)
      assert.match(
        await read('"资料\\年度 报告.docx"#fees'),
        /^Read .*资料\/年度 报告\.docx\n[^]*# Fees\n\nA berth/,
      )
      const session = await web.run((_, helper, cwd) => helper.create(cwd, 's1'), inner)
      assert.match(
        (await web.say(session, 'call read_document {"path":"年度 报告.docx"}')).text,
        /High water/,
      )
      symlinkSync(
        save('outside.pdf', pdf([textAt(72, 700, 'Outside')]), tempFolder()),
        join(install.cwd, 'link.pdf'),
      )
      assert.match(await read('link.pdf'), /Outside/)
    },
  )

  await t.test('text, an empty file and a picture are read, and a change is seen', async () => {
    save('a.json', '{"depth": 4}')
    assert.match(await read('a.json#/depth'), /\n4\n/)
    save('a.json', '{"depth": 5}')
    assert.match(await read('a.json#/depth'), /\n5\n/)
    assert.match(await read(save('empty.txt', '')), /0 to 0 of 0/)
    save('gbk.csv', Buffer.from('c3fbb3c6', 'hex'))
    assert.match(await read('gbk.csv', { charset: 'gbk' }), /名称/)
    save(
      'long.log',
      Buffer.concat([Buffer.from('ok\n'.repeat(4e6)), Buffer.from('c3fbb3c6', 'hex')]),
    )
    assert.match(await read('long.log', { charset: 'gbk', offset: -2 }), /名称/)
    save('scan.pdf', pdf([SCAN]))
    const { text } = await web.say(
      await web.session('seeing'),
      'call read_document {"path":"scan.pdf","mode":"image"}',
    )
    assert.match(text, /\[saw image/)
  })

  await t.test('what is missing or no file says so', async () => {
    assert.match(await read('none.pdf#page=2'), /^Error: There is no file \/.*none\.pdf\./)
    assert.match(await read('a.json/x'), /^Error: There is no file/)
    assert.match(await read('.'), /is a folder/)
    assert.match(
      await web.call('web_fetch', { url: join(install.cwd, 'a.json') }),
      /call read_document/,
    )
  })

  await t.test('the rules for read hold', async () => {
    for (const name of ['denied', 'guarded', 'asked']) save(`${name}.docx`, REPORT)
    assert.match(await read('denied.docx'), /^Error: DSH does not allow .* That is private\.$/)
    assert.match(
      await read('guarded.docx#fees'),
      /^Error: DSH does not allow .* That is guarded\.$/,
    )
    await web.answer('rejected', 'allowed-once')
    assert.match(await read('asked.docx'), /^Error: DSH does not allow/)
    assert.match(await read('asked.docx'), /High water/)
  })

  await t.test('it works behind run_code, and not for an agent that has no read', async () => {
    const run = (agentPreset, deny) =>
      web.run(
        async (ctx, helper, options, denied) => {
          const { sessionId } = await ctx.get('sessionController').create(options)
          const agent = helper.agent(sessionId)
          const tools = ctx.get('tools')
          // A parent makes it a call from within `run_code`, as the preset ptc wants.
          const call = {
            callId: 'c',
            name: 'read_document',
            arguments: { path: 'link.pdf' },
            parent: Symbol('program'),
          }
          if (denied) agent.ctx.get('tools').restrict({ deny: [denied] })
          return (await tools.execute({ ...call, agent, signal: helper.signal })).content[0].text
        },
        { cwd: install.cwd, agentPreset },
        deny,
      )
    for (const preset of ['ptc', 'cordis']) assert.match(await run(preset), /Outside/, preset)
    assert.match(await run('minimal'), /^Error: DSH does not allow/)
    assert.match(await run('standard', 'read'), /^Error: DSH does not allow/)
  })

  await t.test(
    'a person attaches a DOCX, the model reads one section, and the row has its name',
    async () => {
      await web.session()
      await addWorkspace(web, install.cwd)
      const page = await openUi(t, web)
      await page.getByRole('button', { name: /^Select model, current Script/ }).waitFor()
      await page.getByRole('button', { name: /^Add files/ }).click()
      const choosing = page.waitForEvent('filechooser')
      await page.getByRole('option').first().click()
      await (await choosing).setFiles(save('港口 报告.docx', REPORT, tempFolder()))
      await page.getByText('港口 报告').first().waitFor()
      await page.getByRole('textbox').last().click()
      await page.keyboard.insertText('call read_document {"path":"ATTACHED#fees"}')
      await page.getByRole('button', { name: /^Send/ }).click()
      await page.getByRole('button', { name: /^Completed/ }).click()
      await page.getByRole('button', { name: 'Called tools' }).click()
      const row = page.locator('[data-uplink-row=read_document]')
      await shows(row, /^Read a file\s+港口 报告\.docx\s+#fees\s+File · characters \d+–\d+ of \d+/)
      const output = await row.locator('pre').textContent()
      assert.match(output, /# Fees\n\nA berth costs 40 yuan\./)
      assert.doesNotMatch(output, /High water/)
    },
  )
})
