/** Getting the page inside a real DSH: beside its Node 24, within its time limit, and signed in. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { executable } from '../support/browser.js'
import { addWorkspace } from '../support/chat-page.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { until } from '../support/index.js'
import { readWithNode, startOddServers, WORDS } from '../support/odd-servers.js'
import { endlessPdf } from '../support/pdf.js'
import { processesWith } from '../support/processes.js'
import { serve } from '../support/servers.js'
import { cli, SESSION, startDisplay, startMembersSite } from '../support/sign-in.js'
import { openCard, openUi, unfold } from '../support/ui.js'

test('in DSH', async (t) => {
  const { caFile, rows } = await startOddServers(t)
  const install = await installPlugin('web', {
    settings: { fetch: { allowHosts: ['127.0.0.1', 'localhost'], cdpExecutable: executable } },
  })
  const web = await startWeb(t, install, { NODE_EXTRA_CA_CERTS: caFile, UPLINK_LOG: 'debug' })

  await t.test("the provider reads the odd servers that DSH's own Node reads", async () => {
    const urls = rows.map(({ url }) => url)
    assert.match(await web.run(() => process.version), /^v24\./)
    const byNode = await web.run(`(_, helper, urls) => (${readWithNode})(urls)`, urls)
    const byUs = await web.run(
      (ctx, _, all) =>
        Promise.all(
          all.map((url) =>
            ctx
              .get('web')
              .fetch({ url })
              .then(
                ({ body }) => body.content,
                () => '',
              ),
          ),
        ),
      urls,
    )
    const read = (texts) => rows.filter((_, n) => texts[n].includes(WORDS)).map(({ name }) => name)
    assert.deepEqual(
      read(byUs),
      rows.filter(({ refusal }) => !refusal).map(({ name }) => name),
    )
    assert.deepEqual(
      read(byNode).filter((name) => !read(byUs).includes(name)),
      [],
    )
    assert.ok(
      read(byNode).includes('only CBC with SHA-256') &&
        read(byNode).includes('a self-signed certificate'),
    )
  })

  await t.test(
    'a person signs in while two of them run on one home, and lists the host on the card',
    async (t) => {
      const site = await startMembersSite(t, { '/wiki': '<h1>Members only</h1>' })
      const { signIn } = await startDisplay(t)
      const url = `${site.url}/wiki`
      const env = { DSH_HOME: install.home }
      assert.match(await web.call('web_fetch', { url }), /login wall.*dsh-uplink login/)
      assert.match(
        (await signIn(site, { url, env })).stdout,
        /fetch\.signedInHosts: "Hosts read signed in"/,
      )

      const card = await openCard(await openUi(t, web))
      await card.getByText(`A sign-in is saved for ${site.host}, but not used`).waitFor()
      await unfold(card)
      await card.getByLabel('Hosts read signed in', { exact: true }).fill(` ${site.url}/ `)
      await card.getByRole('button', { name: 'Save' }).click()
      await card.getByText(`Read signed in: ${site.host}.`).waitFor()
      assert.match(
        (await cli(['doctor', '--url', url], env)).stdout,
        new RegExp(`Read signed in: ${site.host}`),
      )

      const both = [web, await startWeb(t, install)]
      for (const text of await Promise.all(
        both.map((dsh, n) => dsh.call(['web_fetch', 'web_fetch_cdp'][n], { url })),
      )) {
        assert.match(text, /read signed in[^]*# Members only/)
      }

      await t.test('steps on that host are taken only if the person approves', async () => {
        site.members['/deleted'] = '<p>The page is deleted.'
        site.members['/edit'] = '<h1>Edit</h1><a href=/deleted>Delete</a>'
        const deletions = () => site.requests.filter((request) => request.url === '/deleted').length
        const input = { url: `${site.url}/edit`, actions: [{ click: 'Delete' }], fresh: true }
        const call = `call web_fetch_cdp ${JSON.stringify(input)}`

        await web.answer('rejected')
        assert.match(await web.call('web_fetch_cdp', input), /has not approved/)
        const [{ displayReason }] = await web.dialogs()
        assert.match(displayReason.zh, /以你的登录身份.*\n1\. 点击“Delete”/)

        const free = await web.session()
        await web.command(free, '/permission danger-full-access')
        const choose = (label) => web.answer({ answers: [{ id: 'approval', selected: [label] }] })
        await choose('Refuse')
        assert.match((await web.say(free, call)).text, /has not approved/)
        assert.equal(deletions(), 0)
        await choose('Allow once')
        assert.match((await web.say(free, call)).text, /The page is deleted/)

        await web.run((_, { state }) => void (state.showsApprovals = true))
        await addWorkspace(web, install.cwd)
        const page = await openUi(t, web)
        await page
          .getByRole('button', { name: /New session/i })
          .first()
          .click()
        await page.getByRole('textbox').last().click()
        await page.keyboard.insertText(call)
        await page.keyboard.press('Enter')
        await page.getByText(`use a page on ${site.host} as you`).waitFor()
        assert.equal(deletions(), 1)
        await page.getByRole('button', { name: 'Allow once' }).click()
        await page.getByText('The page is deleted').last().waitFor()
        assert.equal(deletions(), 2)
      })

      await cli(['logout'], env)
      for (const dsh of both)
        assert.match(await dsh.call('web_fetch', { url }), /No sign-in is saved/)
      assert.doesNotMatch(
        (await card.innerHTML()) + both.map(({ output }) => output),
        new RegExp(SESSION),
      )
    },
  )

  await t.test(
    "a conversion that outlasts the deadline gets our error, not DSH's bare timeout",
    async (t) => {
      const site = await serve(t, {
        '/': { headers: { 'content-type': 'application/pdf' }, body: endlessPdf() },
      })
      const readers = () =>
        processesWith('dsh-uplink-reader').filter(({ command }) => command.includes(install.home))
      const answer = web.call('web_fetch', { url: site.url })
      // A reader that is paused uses none of its CPU time.
      process.kill((await until(() => readers()[0])).pid, 'SIGSTOP')
      assert.match(await answer, /not ready within 29 s.*Call web_read/)
      await until(() => readers().length === 0)
    },
  )

  await t.test(
    'the log of all that is in the file which doctor names, without the sign-in',
    async () => {
      const file = join(install.home, 'uplink/uplink.log')
      const { stdout } = await cli(['doctor', '--url', rows[0].url], { DSH_HOME: install.home })
      assert.ok(stdout.includes(`DSH has written a log to ${file}.`), stdout)
      const log = readFileSync(file, 'utf8')
      assert.match(log, /other TLS stack[^]*\/wiki[^]*error="WEB_FETCH_TIMEOUT"/)
      assert.ok(!log.includes(SESSION))
      assert.doesNotMatch(web.output, /DEBUG/)
    },
  )
})
