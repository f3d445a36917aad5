/** Word processors' documents, spreadsheets, slides and e-books. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open, openLocal } from './support/index.js'
import {
  compoundFile,
  docxParts,
  epubParts,
  odfParts,
  pptxParts,
  xls,
  xlsxParts,
  zip,
} from './support/packages.js'
import { prose, times } from './support/pages.js'
import { serve } from './support/servers.js'

const run = (text, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`
const paragraph = (runs, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${runs}</w:p>`
const item = (text, list, level = 0) =>
  paragraph(run(text), `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`)
const wordCell = (text, properties = '') =>
  `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(run(text))}</w:tc>`
const counted = (level, format, label) =>
  `<w:lvl w:ilvl="${level}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${label}"/></w:lvl>`

const DOCX = docxParts(
  [
    paragraph(run('Tides'), '<w:pStyle w:val="Heading1"/>'),
    paragraph(
      `${run('High', '<w:b/>')}${run(' water is &lt;b&gt; above the ')}<w:hyperlink r:id="r0">${run('datum')}</w:hyperlink><w:r><w:footnoteReference w:id="7"/></w:r>`,
    ),
    item('Choose a site', 1),
    item('Shelter', 1, 1),
    item('Mount the sensor', 1),
    `<w:tbl><w:tr>${wordCell('Port')}${wordCell('Height', '<w:gridSpan w:val="2"/>')}</w:tr><w:tr>${['东港', '4.1', '5.2'].map((text) => wordCell(text)).join('')}</w:tr></w:tbl>`,
    paragraph(
      '<w:r><w:drawing><wp:inline><wp:docPr id="1" name="Picture" descr="The quay at noon"/><a:graphic><a:blip r:embed="none"/></a:graphic></wp:inline></w:drawing></w:r>',
    ),
  ].join(''),
  {
    styles:
      '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>',
    numbering: `<w:abstractNum w:abstractNumId="0">${counted(0, 'decimal', '%1.')}${counted(1, 'lowerLetter', '(%2)')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
    footnotes: `<w:footnote w:id="7">${paragraph(run('Set in 1962.'))}</w:footnote>`,
    header1: paragraph(run('Draft 3')),
    comments: `<w:comment w:id="1">${paragraph(run('Check the 5.2.'))}</w:comment>`,
  },
)

const label = (place, text) => `<c r="${place}" t="inlineStr"><is><t>${text}</t></is></c>`
const number = (place, value, style = 0, formula = '') =>
  `<c r="${place}" s="${style}">${formula && `<f>${formula}</f>`}<v>${value}</v></c>`
const sheetRows = (...rows) =>
  `<sheetData>${rows.map((cells, n) => `<row r="${n + 1}">${cells}</row>`).join('')}</sheetData>`
const XLSX = xlsxParts(
  [
    {
      name: 'Dues',
      xml: `${sheetRows(
        label('A1', 'Harbour dues'),
        '',
        label('A3', 'Day') + label('B3', 'Paid') + label('C3', 'Share'),
        number('A4', 45_658, 1) + number('B4', 1234.5, 2) + number('C4', 0.125, 3),
        '',
        label('A6', 'Total') + number('B6', 1234.5, 2, 'SUM(B4:B5)'),
        label('A7', 'Checked by the board'),
      )}<mergeCells><mergeCell ref="A1:C1"/><mergeCell ref="A7:C7"/></mergeCells>`,
    },
    { name: '备注', xml: sheetRows(label('A1', 'a|b') + number('B1', 0.1 + 0.2)) },
  ],
  ['General', 'yyyy-mm-dd', '#,##0.00', '0.0%'],
)

const shape = (text, type) =>
  `<p:sp><p:nvSpPr><p:nvPr>${type ? `<p:ph type="${type}"/>` : ''}</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`
const slideRow = (cells) =>
  `<a:tr>${cells.map((text) => `<a:tc><a:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></a:txBody></a:tc>`).join('')}</a:tr>`
const PPTX = pptxParts([
  {
    shapes: shape('They come twice a day.') + shape('Tides', 'title'),
    notes: shape('Pause here.', 'body'),
  },
  { shapes: '' },
  {
    shapes: `<p:graphicFrame><a:graphic><a:graphicData><a:tbl>${slideRow(['Port', 'Height'])}${slideRow(['Eastport', '4.1'])}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>`,
  },
])
const SLIDES =
  '## Slide 1: Tides\n\nThey come twice a day.\n\n> Speaker notes:\n>\n> Pause here.\n\n## Slide 2\n\n## Slide 3\n\n| Port | Height |\n| --- | --- |\n| Eastport | 4.1 |'

const odfTable = (rows, name = 'Heights') =>
  `<table:table table:name="${name}">${rows.map((cells) => `<table:table-row>${cells.map((text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`).join('')}</table:table-row>`).join('')}</table:table>`
const frame = (text, kind = 'outline') =>
  `<draw:frame presentation:class="${kind}"><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame>`
const HEIGHTS = [
  ['Port', 'Height'],
  ['Eastport', '4.1'],
]
const HEIGHTS_TABLE = '| Port | Height |\n| --- | --- |\n| Eastport | 4.1 |'

/** For each format: a file, and its Markdown. */
const FILES = {
  DOCX: [
    zip(DOCX),
    '# Tides\n\n**High** water is \\<b> above the [datum](https://tides.example/datum)[^1]\n\n1. Choose a site\n   - (a) Shelter\n2. Mount the sensor\n\n' +
      '| Port | Height |  |\n| --- | --- | --- |\n| 东港 | 4.1 | 5.2 |\n\n![The quay at noon]()\n\n[^1]: Set in 1962.\n\n## Headers and footers\n\nDraft 3\n\n## Comments\n\nCheck the 5.2.',
  ],
  ODT: [
    zip(
      odfParts(
        'text',
        `<text:h text:outline-level="2">Tides</text:h><text:p>See the <text:a xlink:href="https://tides.example/datum">datum</text:a><text:note text:id="n"><text:note-body><text:p>Set in 1962.</text:p></text:note-body></text:note></text:p><text:list><text:list-item><text:p>Shelter</text:p></text:list-item></text:list>${odfTable(HEIGHTS)}`,
      ),
    ),
    `## Tides\n\nSee the [datum](https://tides.example/datum)[^1]\n\n- Shelter\n\n${HEIGHTS_TABLE}\n\n[^1]: Set in 1962.`,
  ],
  XLSX: [
    zip(XLSX),
    '## Dues\n\nHarbour dues\n\n| Day | Paid | Share |\n| --- | --- | --- |\n| 2025-01-01 | 1,234.50 | 12.5% |\n| Total | 1,234.50 |  |\n| Checked by the board |  |  |\n\n## 备注\n\n| a\\|b | 0.3 |\n| --- | --- |',
  ],
  XLS: [
    xls('潮高', [
      ['Port', 'Height'],
      ['Eastport', 4.1],
    ]),
    `## 潮高\n\n${HEIGHTS_TABLE}`,
  ],
  ODS: [
    zip(odfParts('spreadsheet', odfTable(HEIGHTS, 'High &amp; low'))),
    `## High & low\n\n${HEIGHTS_TABLE}`,
  ],
  PPTX: [zip(PPTX), SLIDES],
  ODP: [
    zip(
      odfParts(
        'presentation',
        `<draw:page>${frame('They come twice a day.')}${frame('Tides', 'title')}<presentation:notes>${frame('Pause here.')}</presentation:notes></draw:page><draw:page draw:name="b"/><draw:page><draw:frame>${odfTable(HEIGHTS)}</draw:frame></draw:page>`,
      ),
    ),
    SLIDES,
  ],
  EPUB: [
    zip(
      epubParts(
        {
          'a last.xhtml': '<h1>Neaps</h1><pre>a\n  b</pre>',
          'first.xhtml':
            '<h1><a id="top"/>Springs</h1><p>See <a href="a%20last.xhtml#x">neaps</a>,<br/>or <a href="https://tides.example/">this</a>. <img src="../moon.png" alt="The moon"/></p>',
        },
        ['first.xhtml', 'a last.xhtml'],
      ),
    ),
    '# Springs\n\nSee neaps,\nor [this](https://tides.example/). ![The moon]()\n\n# Neaps\n\n```\na\n  b\n```',
  ],
  RTF: [Buffer.from(String.raw`{\rtf1\ansi {\b High} water\par}`), '**High** water'],
}

for (const [format, [file, expected]] of Object.entries(FILES)) {
  test(`${format} is read, by its bytes alone`, async (t) => {
    const site = await serve(t, {
      '/download': { headers: { 'content-type': 'application/octet-stream' }, body: file },
    })
    const { markdown, notes } = await openLocal(t).fetch({ url: `${site.url}/download` })
    assert.equal(markdown, expected)
    assert.deepEqual(notes, [])
    assert.equal((await open(t).convert(file)).markdown, expected)
  })
}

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

test('what a workbook hides is read, with a note', async (t) => {
  const filtered = `<cols><col min="2" max="2" hidden="1"/></cols><sheetData><row r="1">${label('A1', 'Port') + label('B1', 'Height')}</row><row r="2" hidden="1">${label('A2', 'Eastport') + number('B2', 4.1)}</row></sheetData>`
  for (const file of [
    zip(xlsxParts([{ name: 'All', state: 'hidden', xml: filtered }])),
    xls(
      'All',
      [
        ['Port', 'Height'],
        ['Eastport', 4.1],
      ],
      { hiddenRow: 1 },
    ),
  ]) {
    assert.deepEqual(await open(t).convert(file), {
      markdown: `## All\n\n${HEIGHTS_TABLE}`,
      notes: ['Rows, columns or sheets that the workbook hides are included.'],
    })
  }
})

test('a date is as the sheet shows it, also in a format that only a Chinese Excel has', async (t) => {
  const codes = [
    'General',
    'yyyy&quot;年&quot;m&quot;月&quot;',
    'mmm-yy',
    'h:mm AM/PM',
    'dd/mm/yyyy',
    '0.00',
  ]
  const parts = xlsxParts(
    [{ name: 'Days', xml: sheetRows(times(5, (n) => number(`${'ABCDE'[n]}1`, 45_659.75, n + 1))) }],
    codes,
  )
  parts['xl/styles.xml'] = parts['xl/styles.xml'].replace(
    '<xf numFmtId="169"/>',
    '<xf numFmtId="31"/>',
  )
  assert.match(
    (await open(t).convert(zip(parts))).markdown,
    /^\| 2025年1月 \| Jan-25 \| 6:00 PM \| 02\/01\/2025 \| 2025-01-02 \|$/m,
  )
})

test('a raised number does not run into the one before it', async (t) => {
  const raised = (text) => run(text, '<w:vertAlign w:val="superscript"/><w:lang w:val="en"/>')
  const rich =
    '<c r="A1" t="inlineStr"><is><r><t>10</t></r><r><rPr><vertAlign val="superscript"/><sz val="9"/></rPr><t>2</t></r></is></c>'
  const odt = odfParts('text', '<text:p>10<text:span text:style-name="T1">2</text:span></text:p>')
  const style =
    '<style:style xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" style:name="T1"><style:text-properties style:text-position="super 58%"/></style:style>'
  odt['content.xml'] = odt['content.xml'].replace(
    '<office:body>',
    `<office:automatic-styles>${style}</office:automatic-styles>$&`,
  )
  const CASES = [
    [
      docxParts(
        paragraph(
          run('10') +
            raised('-6') +
            run(' on the 1') +
            raised('st') +
            run(' of 2019') +
            raised('1,a'),
        ),
      ),
      /^10⁻⁶ on the 1st of 2019\^\(1,a\)$/,
    ],
    [xlsxParts([{ name: 'Areas', xml: sheetRows(rich) }]), /10²$/],
    [
      pptxParts([
        { shapes: shape('10</a:t></a:r><a:r><a:rPr lang="en" baseline="30000"/><a:t>2') },
      ]),
      /10²$/,
    ],
    [odt, /^10²$/],
  ]
  for (const [parts, expected] of CASES)
    assert.match((await open(t).convert(zip(parts))).markdown, expected)
})

test('a formula that was never worked out has a note', async (t) => {
  const { notes } = await open(t).convert(
    zip(
      xlsxParts([
        { name: 'Sums', xml: sheetRows(label('A1', 'Total') + number('B1', '', 0, '1+1')) },
      ]),
    ),
  )
  assert.match(notes.join(), /formulas but no values/)
})

test('a sheet of 50,000 rows is read whole', async (t) => {
  const row = (n) =>
    `<row r="${n + 1}">${times(10, (column) => number(`${'ABCDEFGHIJ'[column]}${n + 1}`, n * 10 + column))}</row>`
  const { markdown } = await open(t).convert(
    zip(xlsxParts([{ name: 'Log', xml: `<sheetData>${times(50_000, row)}</sheetData>` }])),
  )
  assert.equal(markdown.match(/\d+/g).length, 500_000)
  assert.ok(markdown.endsWith('| 499998 | 499999 |'))
})

test('a part that is missing has a note, and the rest is read', async (t) => {
  const { 'xl/worksheets/sheet1.xml': _, ...workbook } = XLSX
  for (const [parts, kept] of [
    [workbook, /Harbour dues/],
    [epubParts({ one: '<p>Springs</p>' }, ['one', 'gone']), /Springs/],
  ]) {
    const { markdown, notes } = await open(t).convert(zip(parts))
    assert.match(markdown, kept)
    assert.match(notes.join(), /damaged.*missing: 1\./)
  }
})

const bomb = { ...DOCX, 'word/document.xml': Buffer.alloc(200 << 20, ' ') }
const REFUSED = {
  'a zip bomb': [() => zip(bomb), /inflates/],
  'a zip bomb that lies about its size': [
    () => zip(bomb, { claimedSize: 1000 }),
    /inflates|broken/,
  ],
  'a file that is cut short': [() => zip(DOCX).subarray(0, 700), /is broken/],
  'an Office file with a password': [
    () => compoundFile('EncryptedPackage', Buffer.from('locked')),
    /needs a password/,
  ],
  'a ZIP with a password': [() => zip(DOCX, { isLocked: true }), /needs a password/],
  'an OpenDocument with a password': [
    () =>
      zip({
        ...odfParts('text', ''),
        'META-INF/manifest.xml':
          '<manifest xmlns="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"><encryption-data/></manifest>',
      }),
    /needs a password/,
  ],
  'an e-book with DRM': [
    () =>
      zip({
        ...epubParts({ one: 'x' }),
        'META-INF/encryption.xml': '<CipherReference URI="book/text/one"/>',
      }),
    /DRM/,
  ],
  'an archive of other files': [
    () => zip({ 'main.rs': 'fn main() {}' }),
    /ZIP archive.* holds no document/,
  ],
  'a damaged Word 97 file': [
    () => compoundFile('WordDocument', Buffer.from('rubbish')),
    /Office document is broken/,
  ],
}

for (const [name, [make, message]] of Object.entries(REFUSED)) {
  test(`${name} is refused with its cause`, async (t) => {
    const uplink = open(t)
    await assert.rejects(uplink.convert(make()), { code: 'WEB_UNSUPPORTED_CONTENT_TYPE', message })
    assert.equal((await uplink.convert('<p>Alive')).markdown, 'Alive')
  })
}

test('a comment that is only a figure is kept, and comments that cannot be read are noted', async (t) => {
  const withComment = (comment) =>
    open(t).convert(
      zip(
        docxParts(paragraph(run('Dues')), {
          comments: `<w:comment w:id="1">${comment}</w:comment>`,
        }),
      ),
    )
  assert.match((await withComment(paragraph(run('1500')))).markdown, /## Comments\n\n1500$/)
  assert.match((await withComment('<w:p>')).notes[0], /could not be read, and are missing: 1/)
})

test('what a workbook hides is shown even if its index is not well-formed', async (t) => {
  const rows = `<row r="1">${label('A1', 'Shown')}</row><row r="2" hidden="1">${label('A2', 'Filtered')}</row>`
  const parts = xlsxParts([{ name: 'Dues', xml: `<sheetData>${rows}</sheetData>` }])
  parts['xl/workbook.xml'] += '<!-- -- -->'
  assert.match((await open(t).convert(zip(parts))).markdown, /Filtered/)
})
