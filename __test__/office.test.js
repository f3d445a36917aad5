/** Office files through the addon. The tests of their conversion are in crates/reader/tests. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open, openLocal } from './support/index.js'
import { compoundFile, docxParts, pptxParts, xls, xlsxParts, zip } from './support/packages.js'
import { prose } from './support/pages.js'
import { serve } from './support/servers.js'

const shape = (text, type) =>
  `<p:sp><p:nvSpPr><p:nvPr>${type ? `<p:ph type="${type}"/>` : ''}</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`

test('a download is read by its bytes alone', async (t) => {
  const body = xls('潮高', [
    ['Port', 'Height'],
    ['Eastport', 4.1],
  ])
  const headers = { 'content-type': 'application/octet-stream' }
  const site = await serve(t, { '/download': { headers, body } })
  const { markdown, notes } = await openLocal(t).fetch({ url: `${site.url}/download` })
  assert.equal(markdown, '## 潮高\n\n| Port | Height |\n| --- | --- |\n| Eastport | 4.1 |')
  assert.deepEqual(notes, [])
})

test('a long document has windows, find and a fragment for each slide', async (t) => {
  const deck = zip(
    pptxParts(
      Array.from({ length: 40 }, (_, n) => ({
        shapes:
          shape(`Part ${n}`, 'title') + shape(n === 31 ? 'The sluice opens at dawn.' : prose(n)),
      })),
    ),
  )
  const uplink = openLocal(t)
  const { url } = await serve(t, { '/': { body: deck } })
  let joined = ''
  for (let offset = 0; offset !== undefined;) {
    const window = await uplink.fetch({ url, offset, maxChars: 2000 })
    joined += window.markdown
    offset = window.nextOffset
  }
  assert.equal(joined, (await uplink.convert(deck)).markdown)
  assert.match(
    (await uplink.fetch({ url, find: 'sluice' })).markdown,
    /Slide 32: Part 31[^]*opens at dawn/,
  )
  assert.match((await uplink.fetch({ url: `${url}/#slide=12` })).markdown, /^## Slide 12/)
})

test('a file is refused with its code and its cause, and the next is read', async (t) => {
  const uplink = open(t)
  for (const [file, message] of [
    [compoundFile('EncryptedPackage', Buffer.from('locked')), /needs a password/],
    [compoundFile('Drawing', Buffer.from('shapes')), /holds no document/],
    [compoundFile('WordDocument', Buffer.from('rubbish')), /Office document is broken/],
  ]) {
    await assert.rejects(uplink.convert(file), { code: 'WEB_UNSUPPORTED_CONTENT_TYPE', message })
    assert.equal((await uplink.convert('<p>Alive')).markdown, 'Alive')
  }
})

test('a cell that spans rows stands in each of them', async (t) => {
  const rows = [
    ['Plan', 'Price'],
    ['A', 'Ten'],
    ['B', ''],
    ['C', ''],
  ]
  const table = (row, cell) =>
    rows
      .map((texts, n) => {
        const cells = texts.map((text, column) => cell(text, n === 2 && column === 1))
        return `<${row}>${cells.join('')}</${row}>`
      })
      .join('')
  const inWord = (text, isCovered) =>
    `<w:tc><w:tcPr>${isCovered ? '<w:vMerge/>' : ''}</w:tcPr><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:tc>`
  const onSlide = (text, isCovered) =>
    `<a:tc vMerge="${+isCovered}"><a:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></a:txBody></a:tc>`
  const inSheet = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`
  const shapes = `<p:graphicFrame><a:graphic><a:graphicData><a:tbl>${table('a:tr', onSlide)}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>`
  const merged = '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>'
  for (const file of [
    zip(docxParts(`<w:tbl>${table('w:tr', inWord)}</w:tbl>`)),
    zip(pptxParts([{ shapes }])),
    zip(xlsxParts(`<sheetData>${table('row', inSheet)}</sheetData>${merged}`)),
    xls('Dues', rows, [[0xe5, 1, 1, 2, 1, 1]]),
  ]) {
    const { markdown } = await open(t).convert(file)
    assert.deepEqual(markdown.split('\n').slice(-3), ['| A | Ten |', '| B | Ten |', '| C |  |'])
  }
})

test('a conditional number format gets a note with its ranges, and a conditional colour none', async (t) => {
  const percent = '<numFmt numFmtId="10" formatCode="0.00%"/>'
  const rule = (ranges, style) =>
    `<conditionalFormatting sqref="${ranges}"><cfRule dxfId="${style}"/></conditionalFormatting>`
  const extension = `<extLst><ext><conditionalFormatting><cfRule><dxf>${percent}</dxf></cfRule><sqref>D4</sqref></conditionalFormatting></ext></extLst>`
  const sheet = `<sheetData><row><c><v>0.125</v></c></row></sheetData>${rule('A1 C2:C9', 1)}${rule('B1', 0)}${extension}`
  const styles = `<dxfs><dxf><font/></dxf><dxf>${percent}</dxf></dxfs>`
  const binaryRule = (column, flags) => [
    [0x1b0, 1, 0, 0, 8, column, column],
    [0x1b1, 0, 0, 0, 0, flags],
  ]
  for (const [file, ranges] of [
    [zip(xlsxParts(sheet, styles)), 'A1 C2:C9 D4'],
    [xls('Dues', [[0.125]], [...binaryRule(0, 0x200), ...binaryRule(1, 0x400)]), 'A1:A9'],
  ]) {
    const { notes } = await open(t).convert(file)
    assert.match(notes.join(), new RegExp(`^Conditional formatting .*: "Dues!${ranges}"\\.`))
  }
})

test('an amount in a currency that the file does not name gets a note', async (t) => {
  const sheet = '<sheetData><row><c><v>12.5</v></c></row></sheetData>'
  const read = (formats) =>
    open(t).convert(zip(xlsxParts(sheet, `${formats}<cellXfs><xf numFmtId="7"/></cellXfs>`)))
  assert.match((await read('')).notes.join(), /does not name their currency: "Dues"/)
  const named = await read('<numFmts><numFmt numFmtId="7" formatCode="€0.00"/></numFmts>')
  assert.match(named.markdown, /€12\.50/)
  assert.deepEqual(named.notes ?? [], [])
})
