import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openBrowser, startRemote } from '../support/browser.js'
import { pdf } from '../support/pdf.js'
import { readPng } from '../support/pictures.js'
import { serve } from '../support/servers.js'

const ROUTES = {
  '/long': `<title>Flags</title><body style="margin:0"><div style="height:2100px;background:red">Top</div><div id=late style="height:500px">Foot</div><script>late.style.background = 'blue'</script>`,
  '/drawing': {
    headers: { 'content-type': 'image/svg+xml' },
    body: '<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="lime"/></svg>',
  },
  '/file': {
    headers: { 'content-type': 'application/pdf' },
    body: pdf(['1 0 0 rg 0 0 612 792 re f']),
  },
  '/challenge': {
    status: 403,
    headers: { 'content-type': 'text/html', 'cf-mitigated': 'challenge' },
    body: '<p>Wait',
  },
}

for (const kind of ['launched', 'remote']) {
  test(`screenshots from a ${kind} browser`, async (t) => {
    const site = await serve(t, ROUTES)
    const uplink = openBrowser(
      t,
      kind === 'remote' ? { cdpEndpoint: (await startRemote(t)).url } : {},
    )
    const see = (path, more) => uplink.fetch({ url: site.url + path, mode: 'image', ...more })

    await t.test('a long page is cut into pages, after its scripts have run', async () => {
      const first = await see('/long')
      const second = await see('/long#page=2')
      assert.deepEqual(
        [first.source, first.title, first.pages, first.image.mediaType],
        ['cdp', 'Flags', 2, 'image/png'],
      )
      assert.match(first.notes.join(), /page 1 of 2.*#page=2/)
      assert.deepEqual(
        [first, second].map(({ image }) => [
          readPng(image).height,
          readPng(image).colourAt(0.5, 0.5),
        ]),
        [
          [2100, [255, 0, 0]],
          [500, [0, 0, 255]],
        ],
      )
      await assert.rejects(see('/long#page=3'), {
        code: 'WEB_INVALID_ARGUMENT',
        message: /from 1 to 2/,
      })
    })

    await t.test('an SVG is drawn', async () =>
      assert.deepEqual(readPng((await see('/drawing')).image).colourAt(0.5, 0.5), [0, 255, 0]),
    )

    await t.test('a PDF is drawn by the reader, even if the browser was asked', async () => {
      assert.deepEqual(
        readPng((await see('/file', { source: 'cdp' })).image).colourAt(0.5, 0.5),
        [255, 0, 0],
      )
    })

    await t.test('a bot challenge is not passed off as the page', () =>
      assert.rejects(see('/challenge'), { code: 'WEB_FETCH_CHALLENGED' }),
    )
  })
}
