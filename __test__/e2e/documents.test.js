/** Documents and images on their way to a model, in a real DSH. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { executable } from '../support/browser.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { xls } from '../support/packages.js'
import { pdf, SCAN, textAt } from '../support/pdf.js'
import { png } from '../support/pictures.js'
import { serve } from '../support/servers.js'

const untyped = (body) => ({ headers: { 'content-type': 'application/octet-stream' }, body })

test('documents and images reach the model', async (t) => {
  const site = await serve(t, {
    '/report': untyped(pdf([textAt(72, 700, 'Typed words'), SCAN])),
    '/heights': untyped(
      xls('Heights', [
        ['Port', 'Height'],
        ['Eastport', 4.1],
      ]),
    ),
    '/picture': untyped(png(40, 30)),
    '/tall': untyped(png(100, 16_384)),
    '/page': '<h1>Tides</h1>',
  })
  const settings = { fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executable } }
  const web = await startWeb(t, await installPlugin('web', { settings }))
  const look = async (model, path) =>
    (
      await web.say(
        await web.session(model),
        `call web_read ${JSON.stringify({ url: site.url + path, mode: 'image' })}`,
      )
    ).text

  await t.test('web_fetch reads a spreadsheet', async () => {
    assert.match(
      await web.call('web_fetch', { url: `${site.url}/heights` }),
      /## Heights\n\n\| Port \| Height \|[^]*\| Eastport \| 4\.1 \|/,
    )
  })

  await t.test("a scanned page's note names the call that shows it", async () => {
    const text = await web.call('web_fetch', { url: `${site.url}/report` })
    const [, fragment] =
      /Pages: 2\.\nNote: .*scanned: 2\..*mode "image".*(#page=\d)\./.exec(text) ?? assert.fail(text)
    assert.match(
      await look('seeing', `/report${fragment}`),
      /page 2 of 2[^]*\[saw image\/\w+ 1\d{3} by 1\d{3}\]$/,
    )
  })

  await t.test(
    'a model with vision sees a picture, one that was too tall, and a web page',
    async () => {
      assert.match(await look('seeing', '/picture'), /\[saw image\/\w+ 40 by 30\]$/)
      assert.match(await look('seeing', '/tall'), /shrunk[^]*\[saw image\/\w+ 50 by 8192\]$/)
      assert.match(
        await look('seeing', '/page'),
        /Source: cdp[^]*\[saw image\/\w+ 12\d\d by \d+\]$/,
      )
    },
  )

  await t.test('a model without vision is told so', async () =>
    assert.match(await look('s1', '/picture'), /no vision/),
  )
})
