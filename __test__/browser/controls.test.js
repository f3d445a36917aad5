/** The browser presses what cuts a page short, and takes the steps that a caller gives. */
import assert from 'node:assert/strict'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { executable, openBrowser } from '../support/browser.js'
import { openTools } from '../support/index.js'
import { prose, times } from '../support/pages.js'
import { pdf, textAt } from '../support/pdf.js'
import { serve } from '../support/servers.js'
import { cli } from '../support/sign-in.js'

const article = (rest, script = '') =>
  `<!doctype html><body><main><h1>Harbour</h1>${times(4, (n) => `<p>${prose(n, 5)}`)}<div id=rest></div>${rest}</main><script>${script}</script>`
const json = (value) => (_, response) =>
  response.setHeader('content-type', 'application/json').end(JSON.stringify(value))

test('a control', async (t) => {
  const routes = {}
  const site = await serve(t, routes)
  const uplink = openBrowser(t)
  let pages = 0
  const publish = (route) => ((routes[`/${++pages}`] = route), `${site.url}/${pages}`)
  const read = (route, more) => uplink.fetch({ url: publish(route), ...more })
  const asked = (path) => site.requests.filter(({ url }) => url.startsWith(path)).length

  await t.test('that holds back the rest of an article is pressed, with a note', async () => {
    const show = `setTimeout(() => { rest.innerHTML = '<p>${prose(9, 5)} The last words.' }, 500); this.remove()`
    const route = article(`<button onclick="${show}">Show full article</button>`)
    const { markdown, notes } = await read(route)
    assert.match(markdown, /The last words\.$/)
    assert.match(
      notes.join('\n'),
      /^Plain HTTP .* cuts short\.\nThe browser pressed "Show full article" to[^\n]*$/,
    )
    const plain = await read(route, { source: 'http' })
    assert.match(plain.notes.join(), /actions \[\{"click":"Show full article"\}\]/)
  })

  await t.test(
    'that loads more is pressed to the end, and the JSON behind the list is named',
    async () => {
      routes['/ships'] = (request, response) => {
        const page = Number(request.url.split('=')[1])
        json(
          Array.from({ length: 4 }, (_, n) => ({ name: `Ship number ${4 * page + n} is in port` })),
        )(request, response)
      }
      const script = `let page = 0
      more.onclick = async () => {
        for (const { name } of await (await fetch('/ships?page=' + page++)).json()) list.insertAdjacentHTML('beforeend', '<li>' + name)
        more.hidden = page === 5
      }`
      const { markdown, notes } = await read(
        article('<ul id=list></ul><a id=more href="javascript:;">加载更多</a>', script),
      )
      assert.equal(
        markdown.match(/Ship number \d+/g).join(),
        Array.from({ length: 20 }, (_, n) => `Ship number ${n}`).join(),
      )
      assert.match(notes.join('\n'), /pressed "加载更多" 5 times.*\n.*JSON.*\/ships\?page=4$/)
    },
  )

  await t.test('is never let submit a form or leave the page', async () => {
    routes['/sent'] = '<p>Sent'
    const form = '<form id=form method=post action=/sent></form>'
    const results = await Promise.all([
      read(article('<form method=post action=/sent><button>Load more</button></form>'), {
        source: 'cdp',
      }),
      read(
        article(`<button id=more>Load more</button>${form}`, 'more.onclick = () => form.submit()'),
      ),
      read(
        article(
          `<button id=more>Load more</button>${form}`,
          "form.onsubmit = () => !fetch('/sent'); more.onclick = () => form.requestSubmit()",
        ),
      ),
      read(
        article(
          '<button id=more>Load more</button>',
          "more.onclick = () => { open('/sent'); location = '/sent' }",
        ),
      ),
    ])
    assert.equal(asked('/sent'), 0)
    for (const { markdown, notes } of results) {
      assert.match(markdown, /^# Harbour/)
      assert.match(notes.join(), /There is more behind the page's control "Load more"/)
    }
  })

  const FORM = `<!doctype html><h1>Berths</h1><form method=post action=/found target=_blank><label>Ship: <input name=ship></label>
    <label>Stay <select name=stay><option value=d>Day<option value=w>Week</select></label><label><input type=checkbox name=power> Power</label>
    <button>Find a berth</button></form><button disabled>Book</button><a href=/plan>Plan</a> <span id=pop onclick="window.open('/found')">Map</span>`
  routes['/found'] = async (request, response) =>
    response
      .setHeader('content-type', 'text/html; charset=utf-8')
      .end(`<pre>Found ${decodeURIComponent(await text(request))}`)

  await t.test('is worked by steps that fill, press and click, by name or selector', async () => {
    const ship = `'"); alert(1) // 海`
    const fills = [
      { fill: 'stay', value: 'week' },
      { fill: 'Power', value: 'true' },
      { fill: 'Ship', value: ship },
    ]
    const found = `Found ship=${ship.replaceAll(' ', '+')}&stay=w&power=on`
    for (const { url, markdown } of await Promise.all([
      read(FORM, { actions: [...fills, { press: 'Enter' }] }),
      read(FORM, { actions: [...fills, { click: 'form > button' }] }),
    ]))
      assert.deepEqual([url, markdown], [`${site.url}/found`, `\`\`\`\n${found}\n\`\`\``])
  })

  await t.test('that ignores a step gets a note, and one that answers gets none', async () => {
    const body =
      '<button id=real>Show price</button><button id=swap>Swap</button><button id=show>Open</button><p id=out>Price 5<p id=held hidden>Held'
    const script = `real.onclick = ({ isTrusted }) => { if (isTrusted) out.textContent = 'Price 7' }
      swap.onclick = () => { out.textContent = 'Price 6' }
      show.onclick = () => { held.hidden = false }`
    const unchanged = async (...names) => {
      const actions = names.map((click) => ({ click }))
      const { notes } = await read(article(body, script), { actions })
      return notes.flatMap((note) => /^No change .* after step (\d)/.exec(note)?.[1] ?? [])
    }
    assert.deepEqual(
      await Promise.all([unchanged('Show price'), unchanged('Swap', 'Show price', 'Open')]),
      [['1'], ['2']],
    )
  })

  await t.test('may lead to a file or to a new window, which is then read', async () => {
    const body = pdf([textAt(72, 700, 'Berth B7 is by the lock.')])
    routes['/plan'] = {
      headers: { 'content-type': 'application/pdf', 'content-disposition': 'attachment' },
      body,
    }
    const [plan, map] = await Promise.all(
      ['Plan', 'Map'].map((click) => read(FORM, { actions: [{ click }] })),
    )
    assert.match(plan.markdown, /Berth B7 is by the lock/)
    assert.equal(map.url, `${site.url}/found`)
  })

  await t.test('that a step cannot work fails with its cause', async () => {
    const causes = [
      [{ click: 'Checkout' }, /Step 2 .*click "Checkout".*"Find a berth", "Book", "Map", "Plan"/],
      [{ click: 'Book' }, /disabled/],
      [{ fill: 'Stay', value: 'Month' }, /no such choice.*"Day", "Week"/],
    ]
    await Promise.all(
      causes.map(([step, message]) =>
        assert.rejects(read(FORM, { actions: [{ fill: 'Ship', value: 'Aurora' }, step] }), {
          code: 'WEB_FETCH_ACTION_FAILED',
          message,
        }),
      ),
    )
    await assert.rejects(read(FORM, { actions: [{ click: 'Plan' }], source: 'http' }), {
      code: 'WEB_INVALID_ARGUMENT',
    })
  })

  await t.test('cannot lead past the address guard', async (t) => {
    const other = await serve(t, { '/': '<p>Private' })
    const guarded = openBrowser(t, { allowHosts: [`127.0.0.1:${site.port}`] })
    const url = publish(
      `<a href="${other.url}">Link</a><button onclick="window.open('${other.url}')">Window</button>`,
    )
    await Promise.all(
      ['Link', 'Window'].map((click) =>
        assert.rejects(guarded.fetch({ url, actions: [{ click }] }), { code: 'WEB_BLOCKED_URL' }),
      ),
    )
    assert.equal(other.requests.length, 0)
  })

  await t.test('is worked once for all the windows of a tool, and by the command', async (t) => {
    routes['/counted'] = { status: 204 }
    const url = publish(
      article(`<button onclick="fetch('/counted'); rest.append('Opened words')">Open</button>`),
    )
    const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executable } })
    const first = await tools.call('web_fetch_cdp', {
      url,
      actions: '[{"click":"open"}]',
      maxChars: 300,
    })
    const [, next] = /call web_fetch_cdp (.*)$/.exec(first)
    assert.match(
      await tools.call('web_fetch_cdp', { ...JSON.parse(next), maxChars: 5000 }),
      /Opened words/,
    )
    assert.equal(asked('/counted'), 1)
    const { stdout, stderr } = await cli([
      'fetch',
      url,
      '--allow-host',
      '127.0.0.1',
      '--actions',
      'click Open',
    ])
    assert.match(stdout, /Opened words/, stderr)
  })
})
