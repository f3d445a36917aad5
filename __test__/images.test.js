/** `mode: 'image'` on files. Screenshots are in browser/. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal, openTools } from './support/index.js'
import { docxParts, zip } from './support/packages.js'
import { pdf } from './support/pdf.js'
import { png, readPng } from './support/pictures.js'
import { serve } from './support/servers.js'

const untyped = (body) => ({ headers: { 'content-type': 'application/octet-stream' }, body })
const COLOURED = pdf(['1 0 0 rg 0 396 612 396 re f', '0 0 1 rg 0 396 612 396 re f'])

test('a picture comes as it is, and reading it as text says how to see it', async (t) => {
  const file = png(40, 30)
  const { url } = await serve(t, { '/': untyped(file) })
  const { image, markdown, notes } = await openLocal(t).fetch({ url, mode: 'image' })
  assert.deepEqual(
    [image, markdown, notes],
    [{ data: file.toString('base64'), mediaType: 'image/png' }, '', []],
  )
  await assert.rejects(openLocal(t).fetch({ url }), {
    code: 'WEB_UNSUPPORTED_CONTENT_TYPE',
    message: /PNG image.*mode "image"/,
  })
})

test('the page that #page= names is drawn, from one download', async (t) => {
  const uplink = openLocal(t)
  const site = await serve(t, { '/': untyped(COLOURED) })
  for (const [fragment, colour, note] of [
    ['', [255, 0, 0], /page 1 of 2.*#page=2/],
    ['#page=2', [0, 0, 255], /page 2 of 2/],
  ]) {
    const { image, pages, notes } = await uplink.fetch({
      url: `${site.url}/${fragment}`,
      mode: 'image',
    })
    const { width, height, colourAt } = readPng(image)
    assert.deepEqual(
      [pages, colourAt(0.5, 0.25), colourAt(0.5, 0.75)],
      [2, colour, [255, 255, 255]],
    )
    assert.ok(width > 1200 && width * height <= 2048 ** 2)
    assert.match(notes.join(), note)
  }
  assert.equal(site.requests.length, 1)
  const converted = await uplink.convert(COLOURED, {
    mode: 'image',
    url: 'https://site.example/a.pdf#page=2',
  })
  assert.deepEqual(readPng(converted.image).colourAt(0.5, 0.1), [0, 0, 255])
})

test('what cannot be shown says why', async (t) => {
  const { url } = await serve(t, {
    '/pdf': untyped(COLOURED),
    '/page': '<p>Words',
    '/docx': untyped(zip(docxParts(''))),
    '/huge': untyped(png(60_000, 60_000, 1)),
    '/cut': untyped(png(40, 30).subarray(0, 20)),
  })
  const CASES = [
    [{ url: `${url}/pdf#page=3` }, 'WEB_INVALID_ARGUMENT', /from 1 to 2/],
    [{ url: `${url}/pdf#page=0` }, 'WEB_INVALID_ARGUMENT', /from 1 to 2/],
    [{ url: `${url}/pdf`, find: 'red' }, 'WEB_INVALID_ARGUMENT', /no find or offset/],
    [{ url: `${url}/page` }, 'WEB_PROVIDER_UNAVAILABLE', /browser is off/],
    [{ url: `${url}/page`, source: 'http' }, 'WEB_INVALID_ARGUMENT', /needs the browser/],
    [{ url: `${url}/docx` }, 'WEB_UNSUPPORTED_CONTENT_TYPE', /without mode "image"/],
    [{ url: `${url}/huge` }, 'WEB_UNSUPPORTED_CONTENT_TYPE', /too large/],
    [{ url: `${url}/cut` }, 'WEB_UNSUPPORTED_CONTENT_TYPE', /PNG image is broken/],
  ]
  for (const [request, code, message] of CASES)
    await assert.rejects(openLocal(t).fetch({ ...request, mode: 'image' }), { code, message })
})

test("the model's text names the image and holds none of its bytes", async (t) => {
  const { url } = await serve(t, { '/': untyped(COLOURED) })
  const text = await openTools(t, { fetch: { allowHosts: ['127.0.0.1'] } }).call('web_read', {
    url,
    mode: ' Image ',
  })
  assert.match(
    text,
    /Source: http\. The image follows.*\nNote: This is page 1 of 2\. For another, end the URL in #page=2\.$/,
  )
})
