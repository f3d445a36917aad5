/** What plain HTTP says when only a browser would show the page. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal } from './support/index.js'
import { prose } from './support/pages.js'
import { redirect, serve } from './support/servers.js'

const article = (part, script = '<script src=/app.js></script>') =>
  `<article><h1>Dues</h1><p>${prose(1, 6)}</p>${part}<p>${prose(2, 6)}</p></article>${script}`

async function notesOn(t, page, fragment = '') {
  const { url } = await serve(t, { '/': page })
  return (await openLocal(t).fetch({ url: `${url}/${fragment}` })).notes.join('\n')
}

test('with no browser, a placeholder gets a note that names one', async (t) => {
  const filler =
    "<script>fetch('/rows').then((reply) => reply.text()).then((rows) => { document.getElementById('rates').innerHTML = rows })</script>"
  for (const page of [
    article('<table><tr><th>Ship<th>Dues<tr><td colspan=2>Loading…</table>'),
    article('<div>数据加载中...</div>'),
    article('<div aria-busy=true></div>'),
    article('<table><thead><tr><th>Ship<th>Dues</thead><tbody></tbody></table>'),
    article('<div id=rates></div>', filler),
  ]) {
    assert.match(
      await notesOn(t, page),
      /placeholder.*may be missing.*browser is off/,
      page.slice(-900, -600),
    )
  }
})

test('what only looks like a placeholder gets none', async (t) => {
  for (const page of [
    article('<div>Loading…</div>', ''),
    article('<h2 id=loading>Loading</h2>'),
    article('<pre>Loading…</pre>'),
    article('<p>Loading the ship takes a day, and then the tide turns…</p>'),
    article('<div>Loading comments…</div>'),
    `${article('')}<footer><div>Loading…</div></footer>`,
  ]) {
    assert.equal(await notesOn(t, page), '')
  }
})

test('so do a #/route and a 403, unless no browser would do better', async (t) => {
  assert.match(await notesOn(t, article(''), '#/dues'), /#route.*browser is off/)
  assert.match(
    await notesOn(t, { status: 403, body: '<h1>Forbidden' }),
    /status 403.*browser is off/,
  )
  assert.equal(await notesOn(t, article(''), '#/'), '')
  assert.equal(
    await notesOn(t, {
      status: 403,
      headers: { 'content-type': 'application/json' },
      body: '{"error": "quota"}',
    }),
    '',
  )
})

test('a frame leaves its link, and a tracker leaves nothing', async (t) => {
  const site = await serve(t, {
    '/': article(
      '<iframe src="/snippet/7" title="Tide code"></iframe><iframe src=/count width=1 height=1></iframe>',
      '',
    ),
  })
  const { markdown } = await openLocal(t).fetch({ url: site.url })
  assert.match(markdown, new RegExp(`Tide code\\]\\(${site.url}/snippet/7\\)`))
  assert.doesNotMatch(markdown, /count/)
})

test('a login wall is named, with the command that helps', async (t) => {
  const site = await serve(t, {
    '/moved': redirect('/signin?next=/moved'),
    '/signin': '<p>Welcome back',
    '/form': '<h1>知识库</h1><form><input name=user><input type=password></form>',
    '/words': '<h1>专栏</h1><p>请先登录',
    '/status': { status: 401, body: '<h1>Members only' },
    '/article': article('<form><input type=password></form>', ''),
  })
  const notes = async (path) => (await openLocal(t).fetch({ url: site.url + path })).notes.join()
  for (const path of ['/moved', '/form', '/words', '/status']) {
    assert.match(
      await notes(path),
      new RegExp(
        `login wall.*\`dsh-uplink login ${site.url}\`.*127.0.0.1:${site.port} to the setting fetch.signedInHosts`,
      ),
      path,
    )
  }
  assert.equal(await notes('/article'), '')
})
