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
  assert.match(
    await notesOn(t, article('<div aria-busy=true></div>')),
    /placeholder.*may be missing.*browser is off/,
  )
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
