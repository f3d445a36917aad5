/**
 * The tables of a PDF: each number in its row and under its heading, or else in the page's own
 * layout.
 */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'
import { times } from './support/pages.js'
import { cjkAt, pageRef, pdf, ruleAt, ruledTable, textAt } from './support/pdf.js'

const XS = [72, 220, 300, 380, 460]
const row = (y, cells, style) =>
  cells.map((cell, column) => (cell ? textAt(XS[column], y, cell, style) : '')).join('')
const rows = (y, lines, step = 14) => lines.map((cells, n) => row(y - step * n, cells)).join('')
const levels = (ys, right = 450) => ys.map((y) => ruleAt(66, y, right, y)).join('')
const uprights = (xs, top, bottom) => xs.map((x) => ruleAt(x, top, x, bottom)).join('')
const cellsOf = (markdown) =>
  markdown
    .split('\n')
    .filter((line) => /^\| (?!---)/.test(line))
    .map((line) => line.slice(2, -2).split(' | '))

const PORTS = [
  ['Port', 'Calls', 'Tonnes', 'Delays'],
  ['Eastport', '71', '8,574', '30'],
  ['Old Ferry', '69', '', '28'],
  ['Northquay', '5', '912', '-'],
]

/** For each kind: a page's content, and its table's cells. */
const TABLES = {
  'a full grid': [
    levels([712, 697, 683, 669, 655]) +
      uprights([66, 214, 294, 374, 450], 712, 655) +
      rows(700, PORTS),
    PORTS,
  ],
  'white space alone, with an empty cell': [rows(700, PORTS), PORTS],
  'three rules': [levels([712, 696, 653]) + rows(700, PORTS), PORTS],
  'rules between the columns, and none between the rows': [
    levels([712, 696, 653]) + uprights([66, 214, 294, 374, 450], 712, 653) + rows(700, PORTS),
    PORTS,
  ],
  'rules between the rows, and only one between the columns': [
    levels([712, 697, 683, 669, 655]) + uprights([66, 214, 450], 712, 655) + rows(700, PORTS),
    PORTS,
  ],
  'shaded rows': [`0.9 g 66 696 384 14 re 66 668 384 14 re f 0 g\n${rows(700, PORTS)}`, PORTS],
  'cells that are drawn column by column': [
    times(4, (column) => times(4, (n) => textAt(XS[column], 700 - 14 * n, PORTS[n][column]))),
    PORTS,
  ],
  'headings that span columns': [
    textAt(258, 714, '2024') +
      ruleAt(218, 710, 335, 710) +
      textAt(418, 714, '2025') +
      ruleAt(378, 710, 495, 710) +
      rows(698, [
        ['Port', 'Calls', 'Tonnes', 'Calls', 'Tonnes'],
        ['Eastport', '71', '8,574', '74', '9,001'],
        ['Old Ferry', '69', '5,890', '60', '4,700'],
      ]),
    [
      ['Port', '2024', '', '2025', ''],
      ['', 'Calls', 'Tonnes', 'Calls', 'Tonnes'],
      ['Eastport', '71', '8,574', '74', '9,001'],
      ['Old Ferry', '69', '5,890', '60', '4,700'],
    ],
  ],
  'headings that are only centred over their columns': [
    textAt(72, 712, 'Port') +
      textAt(255, 712, '2024') +
      textAt(415, 712, '2025') +
      rows(698, [
        ['', 'H1', 'H2', 'H1', 'H2'],
        ['Eastport', '71', '85', '74', '90'],
        ['Old Ferry', '69', '58', '60', '47'],
      ]),
    [
      ['Port', '2024', '', '2025', ''],
      ['', 'H1', 'H2', 'H1', 'H2'],
      ['Eastport', '71', '85', '74', '90'],
      ['Old Ferry', '69', '58', '60', '47'],
    ],
  ],
  'headings and labels that wrap': [
    rows(700, [
      ['', 'Ships that', 'Cargo in'],
      ['Port', 'called', 'tonnes'],
      ['Eastport and the', '', ''],
      ['outer moorings', '71', '8,574'],
      ['Old Ferry', '69', '5,890'],
      ['(closed in May)'],
      ['Northquay', '5', '912'],
    ]),
    [
      ['Port', 'Ships that called', 'Cargo in tonnes'],
      ['Eastport and the outer moorings', '71', '8,574'],
      ['Old Ferry (closed in May)', '69', '5,890'],
      ['Northquay', '5', '912'],
    ],
  ],
  'sections, currency signs and leaders': [
    rows(700, [
      ['Item', '2024', '2025'],
      ['Income:'],
      [`Dues ${'.'.repeat(30)}`, '$    1,200', '$    1,350'],
      ['Rents', '(40)', '85'],
      ['Total', '$    1,160', '$    1,435'],
    ]),
    [
      ['Item', '2024', '2025'],
      ['Income:', '', ''],
      ['Dues …', '$ 1,200', '$ 1,350'],
      ['Rents', '(40)', '85'],
      ['Total', '$ 1,160', '$ 1,435'],
    ],
  ],
  'a grid with merged cells, a wrapped text and a wrapped amount': [
    levels([712, 696, 662, 610], 374) +
      ruleAt(214, 646, 374, 646) +
      uprights([66, 214, 374], 712, 610) +
      uprights([294], 696, 610) +
      textAt(72, 700, 'Port') +
      textAt(280, 700, 'Cargo') +
      cjkAt(72, 682, '东港及其外海锚地的全部泊') +
      cjkAt(72, 668, '位') +
      row(682, ['', '1,234,567.8', '12']) +
      row(668, ['', '9']) +
      textAt(72, 632, 'Old Ferry') +
      row(650, ['', '5', '6']) +
      row(625, ['', '7', '8']),
    [
      ['Port', 'Cargo', ''],
      ['东港及其外海锚地的全部泊位', '1,234,567.89', '12'],
      ['Old Ferry', '5', '6'],
      ['', '7', '8'],
    ],
  ],
  'a heading that runs upwards': [
    `${levels([760, 697, 683, 669, 655]) + uprights([66, 214, 294, 374, 450], 760, 655) + rows(700, [['Port', 'Calls', '', 'Delays'], ...PORTS.slice(1)])}q 0 1 -1 0 320 702 cm ${textAt(0, 0, 'Tonnes')}Q`,
    PORTS,
  ],
  'a table that lies on its side': [`0 1 -1 0 792 0 cm ${rows(700, PORTS)}`, PORTS],
}

for (const [name, [content, expected]] of Object.entries(TABLES)) {
  test(`PDF table: ${name}`, async (t) => {
    const { markdown, notes } = await open(t).convert(pdf([content]))
    assert.deepEqual(cellsOf(markdown), expected, markdown)
    assert.equal(notes, undefined)
  })
}

test('two tables in a row stay apart, with a heading between them or only a blank', async (t) => {
  const stock = [
    ['Item', 'Count', 'Price'],
    ['Rope', '3', '11.50'],
    ['Paint', '6', '23.00'],
  ]
  for (const between of ['', textAt(72, 640, 'Stock', { size: 14 })]) {
    const { markdown } = await open(t).convert(pdf([rows(700, PORTS) + between + rows(624, stock)]))
    assert.deepEqual(
      markdown
        .split('\n\n')
        .map(cellsOf)
        .filter((table) => table.length > 0),
      [PORTS, stock],
    )
  }
})

test('a table beside a column of text takes none of its words', async (t) => {
  const text = times(9, (n) =>
    textAt(380, 700 - 14 * n, `and so the text goes on in its line ${n}`),
  )
  const table = PORTS.map((cells) => cells.slice(0, 3))
  const { markdown } = await open(t).convert(pdf([rows(700, table) + text]))
  assert.deepEqual(cellsOf(markdown), table)
  assert.match(markdown, /\|\n\nand so the text goes on in its line 0 and so/)
})

test('a table that goes on over a page break has its head on each page, once', async (t) => {
  const [head, ...body] = PORTS.map((cells) => cells.slice(0, 2))
  const later = [
    ['Westhaven', '12'],
    ['Saltings', '3'],
  ]
  for (const rest of [later, [head, ...later]]) {
    const { markdown } = await open(t).convert(pdf([ruledTable([head, ...body]), ruledTable(rest)]))
    assert.deepEqual(markdown.split('<!-- Page 2 -->').map(cellsOf), [
      [head, ...body],
      [head, ...later],
    ])
  }
})

test('tags make a table of what white space alone would not', async (t) => {
  const cells = [
    ['Term', 'Meaning'],
    ['Neap', 'A weak tide'],
  ]
  const content = cells
    .flat()
    .map(
      (cell, id) =>
        `/P << /MCID ${id} >> BDC ${textAt(XS[id % 2], 700 - 14 * (id >> 1), cell)}EMC\n`,
    )
    .join('')
  const tags = times(
    2,
    (n) => `<< /S /TR /K [<< /S /TD /K ${2 * n} >> << /S /TD /K ${2 * n + 1} >>] >>`,
  )
  const catalog = `/StructTreeRoot << /K << /S /Table /Pg ${pageRef(0)} /K [${tags}] >> >>`
  assert.deepEqual(cellsOf((await open(t).convert(pdf([content], { catalog }))).markdown), cells)
  assert.deepEqual(cellsOf((await open(t).convert(pdf([content]))).markdown), [])
})

test('a table in doubt keeps its layout, with a note', async (t) => {
  const astray =
    textAt(72, 644, 'Saltings') + textAt(225, 644, '1,000,000,000,000') + textAt(380, 644, '4')
  const { markdown, notes } = await open(t).convert(pdf([rows(700, PORTS) + astray]))
  const [, layout] = /```\n([^]*)\n```/.exec(markdown) ?? assert.fail(markdown)
  const [head, first, second] = layout.split('\n')
  assert.deepEqual(
    [first.indexOf('8,574'), first.indexOf('30'), second.indexOf('28')],
    [head.indexOf('Tonnes'), head.indexOf('Delays'), head.indexOf('Delays')],
  )
  assert.match(notes.join(), /in doubt.*: 1\. To see one/)
})

test('the labels of a chart are no table', async (t) => {
  const bar = (n) =>
    `0.5 g 140 ${698 - 16 * n} ${40 + 9 * n} 10 re f 0 g ${textAt(72, 700 - 16 * n, `Port ${'ABCDE'[n]}`)}${textAt(240, 700 - 16 * n, `${40 + 9 * n}`)}`
  assert.match((await open(t).convert(pdf([times(5, bar)]))).markdown, /```\nPort A +40\n/)
})
