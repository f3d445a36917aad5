/** Archives, compressed files and a PDF's attachments. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { tar } from './support/archives.js'
import { openLocal } from './support/index.js'
import { docxParts, zip } from './support/packages.js'
import { pdf, textAt } from './support/pdf.js'
import { png } from './support/pictures.js'
import { serve } from './support/servers.js'

async function serving(t, files) {
  const routes = Object.entries(files).map(([name, body]) => [`/${name}`, { headers: {}, body }])
  const site = await serve(t, Object.fromEntries(routes))
  const uplink = openLocal(t)
  const read = (name, member, more) => uplink.fetch({ url: `${site.url}/${name}`, member, ...more })
  return { read, site, text: async (...request) => (await read(...request)).markdown }
}

const FILES = {
  'package/package.json': '{"version": "1.10"}',
  'package/lib/__init__.py': '# Dock\ndef moor(): pass\n',
  'package/test/__init__.py': '',
  'package/docs/报告.docx': zip(docxParts('<w:p><w:r><w:t>Tides</w:t></w:r></w:p>')),
  'package/docs/chart.png': png(4, 3),
  'package/docs/index.html':
    '<meta http-equiv=refresh content="0;url=http://127.0.0.1:1/"><h1>Docs</h1>',
  'package/vendor.jar': zip({ 'a/notes.txt.gz': gzipSync('Deep inside') }),
}

test('an archive gives its files with their sizes, and any one of them, from one download', async (t) => {
  const archives = { 'a.tgz': gzipSync(tar(FILES)), 'a.tar': tar(FILES), 'a.whl': zip(FILES) }
  const { read, text, site } = await serving(t, archives)
  for (const name of Object.keys(archives)) {
    const { markdown, notes } = await read(name)
    const lines = Object.entries(FILES).map(([path, body]) => `- ${path} (${body.length} bytes)\n`)
    assert.equal(markdown, lines.toSorted().join(''))
    assert.match(notes[0], /files in it: 7\. .*member/)
    assert.equal(await text(name, undefined, { find: 'json' }), lines[0])
    assert.equal(await text(name, 'package/lib/'), lines[1])
    assert.equal(
      await text(name, 'lib/__init__.py', { mode: 'outline' }),
      '- def moor(): pass (#L2, 17)\n',
    )
    for (const member of ['package/docs/报告.docx', '.\\docs\\报告.docx', '"报告.DOCX"'])
      assert.equal(await text(name, member), 'Tides')
    assert.equal(await text(name, 'index.html'), '# Docs')
    assert.ok((await read(name, 'chart.png', { mode: 'image' })).image)
    assert.match(await text(name, 'vendor.jar'), /^- a\/notes\.txt\.gz/)
    assert.equal(await text(name, 'vendor.jar!/a/notes.txt.gz'), 'Deep inside')
    await assert.rejects(read(name, '__init__.py'), {
      code: 'WEB_INVALID_ARGUMENT',
      message:
        /no such member\. It has "package\/lib\/__init__\.py", "package\/test\/__init__\.py"/,
    })
  }
  assert.equal(site.requests.length, 3)
  assert.equal(await text('a.tgz#/version', 'package.json'), '"1.10"')
})

test('each kind of compression is read, as another program wrote it', async (t) => {
  const names = ['tar.bz2', 'tar.xz', 'tar.zst', 'bzip2.zip', 'lzma.zip'].map(
    (kind) => `dock.${kind}`,
  )
  const stored = (name) => [name, readFileSync(new URL(`archives/${name}`, import.meta.url))]
  const { text } = await serving(t, Object.fromEntries(names.map(stored)))
  for (const name of names) assert.equal(await text(name, 'tides.txt'), 'High water at noon.\n')
})

test('a compressed file is read as what it holds, and one that is cut short says so', async (t) => {
  const log = Array.from({ length: 5000 }, (_, n) => `step ${n * n}\n`).join('')
  const { read, text } = await serving(t, {
    'build.log.gz': Buffer.concat([gzipSync(log), gzipSync('\x1b[31mFAIL\x1b[0m tides\n')]),
    'a.csv.gz': gzipSync('name,depth\nAda,4\n'),
    'cut.log.gz': gzipSync(log).subarray(0, 9000),
    'cut.tar': tar({ a: 'whole', b: log, c: 'lost' }).subarray(0, 4000),
  })
  const [failing] = (await read('build.log.gz', undefined, { find: 'FAIL' })).passages
  assert.deepEqual([failing.markdown, failing.line], ['FAIL tides', 5001])
  assert.equal((await read('a.csv.gz#L2')).header, 'name,depth\n')
  for (const request of [['cut.log.gz'], ['cut.tar'], ['cut.tar', 'b']])
    assert.match((await read(...request)).notes[0], /breaks off/)
  assert.ok(log.startsWith(await text('cut.log.gz')))
})

test('a link is followed only inside its archive', async (t) => {
  const links = {
    'a/real': 'Inside',
    'b/near': { target: '../a/real' },
    out: { target: '/etc/hosts' },
    loop: { target: 'loop' },
  }
  const { text } = await serving(t, { 'a.tar': tar(links) })
  assert.equal(await text('a.tar', 'b/near'), 'Inside')
  assert.equal(await text('a.tar', 'out'), '- out (a link to /etc/hosts)\n')
  assert.equal(await text('a.tar', 'loop'), '- loop (a link to loop)\n')
})

test('names in GBK get a note, are listed with charset, and are found without it', async (t) => {
  const { read, text } = await serving(t, {
    'a.zip': zip({ '\xb1\xa8\xb8\xe6.txt': '潮汐' }, { hasRawNames: true }),
  })
  assert.match((await read('a.zip')).notes.join(), /not valid UTF-8.*charset "gbk"/)
  assert.equal(await text('a.zip', undefined, { charset: 'gbk' }), '- 报告.txt (6 bytes)\n')
  assert.equal(await text('a.zip', '报告.txt'), '潮汐')
})

test("a PDF's attachment is named with the call that reads it", async (t) => {
  const attached = pdf([textAt(72, 700, 'Invoice')], {
    forms: ['item,price\nrope,4\n'],
    pageFields:
      '/Annots [<< /Subtype /FileAttachment /FS << /F (items.csv) /EF << /F 8 0 R >> >> >>]',
  })
  const { read, text } = await serving(t, {
    'a.pdf': attached,
    'a.txt': 'Plain',
    'a.zip': zip({ 'a.pdf': attached }),
  })
  assert.match(
    (await read('a.pdf')).notes[0],
    /"items\.csv"\. To read one, call web_read with its name as member/,
  )
  assert.equal(await text('a.pdf', 'items.csv'), 'item,price\nrope,4\n')
  assert.equal(await text('a.zip', 'a.pdf/items.csv'), 'item,price\nrope,4\n')
  await assert.rejects(read('a.txt', 'items.csv'), /Only an archive or a PDF has members/)
  assert.equal((await read('none.zip', 'items.csv')).status, 404)
})

test('a bomb is refused by its ratio, its size or its layers', async (t) => {
  const zeros = gzipSync(Buffer.alloc(16 << 20))
  const bomb = Buffer.concat(Array(100).fill(zeros))
  const layers = Array(5)
    .fill()
    .reduce((inner) => gzipSync(inner), Buffer.from('Core'))
  const { read } = await serving(t, {
    'ratio.gz': gzipSync(bomb),
    'size.gz': bomb,
    'layers.gz': layers,
  })
  await assert.rejects(read('ratio.gz'), /inflates to far more/)
  await assert.rejects(read('size.gz'), { code: 'WEB_FETCH_TOO_LARGE', message: /over 256 MiB/ })
  await assert.rejects(read('layers.gz'), /over 4 layers/)
})
