/** The text of a PDF: all of it, once, and in the order in which it is read. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'
import { times } from './support/pages.js'
import { cjkAt, pageRef, pdf, ruleAt, SCAN, textAt } from './support/pdf.js'
import { random } from './support/random.js'

const read = (t, pages, options) => open(t).convert(pdf(pages, options))
const textOf = async (t, page, options) =>
  (await read(t, [page], options)).markdown.replace('<!-- Page 1 -->\n\n', '')
const linesAt = (x, y, lines, style) =>
  lines.map((line, n) => textAt(x, y - 14 * n, line, style)).join('')
const BODY = linesAt(72, 400, [
  'The gauge at the pilot station has run without a break since the year',
  'in which the channel was dredged, and it is read each hour.',
])

test('a number alone on the last line is kept', async (t) => {
  assert.match(
    await textOf(t, BODY + textAt(72, 60, 'The code for the door is:') + textAt(72, 36, '4821')),
    /door is:\s+4821$/,
  )
})

test('a header stays once and page numbers go, but not what differs from page to page', async (t) => {
  const page = (n) =>
    textAt(72, 760, 'Harbour report') + BODY + textAt(300, 36, `Page ${n + 7} of 20`)
  const { markdown } = await read(t, [0, 1, 2, 3].map(page))
  assert.deepEqual(
    [markdown.match(/Harbour report/g).length, markdown.match(/pilot station/g).length],
    [1, 4],
  )
  assert.doesNotMatch(markdown, /of 20/)
  const lastLines = ['4821', '17', '950', 'Invoice 1001', 'Invoice 1002', 'Invoice 1003']
  const kept = await read(
    t,
    lastLines.map((line) => BODY + textAt(72, 36, line)),
  )
  assert.deepEqual(kept.markdown.match(/^(Invoice )?\d+$/gm), lastLines)
})

test('columns are read one after the other, in whichever order they are drawn', async (t) => {
  const line = (side, n) => `${side} column line ${n} says a few words`
  for (const sides of [
    ['Left', 'Right'],
    ['Left', 'Middle', 'Right'],
  ]) {
    const cell = (side, n) =>
      textAt(30 + (560 / sides.length) * sides.indexOf(side), 700 - 14 * n, line(side, n), {
        size: 10,
      })
    const inTurn = sides.map((side) => times(8, (n) => cell(side, n))).join('')
    const across = times(8, (n) => sides.map((side) => cell(side, n)).join(''))
    for (const columns of [inTurn, across]) {
      const text = await textOf(
        t,
        textAt(150, 740, 'A title that stands above all of the columns', { size: 18 }) + columns,
      )
      assert.match(text, /^# A title that stands/)
      assert.deepEqual(
        text.match(/\w+ column line \d says a few words/g),
        sides.flatMap((side) => Array.from({ length: 8 }, (_, n) => line(side, n))),
      )
      assert.doesNotMatch(text, /\||```/)
    }
  }
})

/** For each kind: a page's content, and the Markdown of all that stands above its body. */
const PAGES = {
  'headings by size and by weight': [
    textAt(72, 740, 'Tides', { size: 20 }) +
      textAt(72, 700, 'Springs', { size: 14 }) +
      textAt(72, 660, 'Neaps', { font: 'Bold' }),
    '# Tides\n\n## Springs\n\n### Neaps',
  ],
  'paragraphs that only an indent parts': [
    textAt(90, 700, 'The wall was built for a calmer century, and it is now too low') +
      textAt(72, 686, 'by a metre.') +
      textAt(90, 672, 'The council votes in March.'),
    'The wall was built for a calmer century, and it is now too low by a metre.\n\nThe council votes in March.',
  ],
  "a word's own hyphen, and that of a line's end": [
    linesAt(72, 700, [
      'The harbour board has now published all the figures and the measure-',
      'ments that lie behind the floods of last winter, in a short report on high-',
      'water marks.',
    ]),
    'The harbour board has now published all the figures and the measurements that lie behind the floods of last winter, in a short report on high-water marks.',
  ],
  'lists, one inside the other': [
    linesAt(72, 700, ['1. Choose a site']) +
      linesAt(90, 686, ['\x95 Shelter', '\x95 Depth']) +
      linesAt(72, 658, ['2. Mount the sensor']),
    '1. Choose a site\n   - Shelter\n   - Depth\n2. Mount the sensor',
  ],
  'code, with its indentation': [
    textAt(72, 700, 'def height(tide):', { font: 'Mono' }) +
      textAt(98.4, 686, 'return tide * 2', { font: 'Mono' }),
    '```\ndef height(tide):\n    return tide * 2\n```',
  ],
  'a power, which is not part of its number': [
    'BT /F 11 Tf 72 700 Td (About 10) Tj /F 7 Tf 5 Ts (6) Tj /F 11 Tf 0 Ts ( litres) Tj ET\n',
    'About 10<sup>6</sup> litres',
  ],
  'bold that is faked by drawing twice': [
    textAt(72, 700, 'Pay 1100 in all.') + textAt(72.3, 700, 'Pay 1100 in all.'),
    'Pay 1100 in all.',
  ],
  'a capital that only its ActualText names': [
    'BT /F 11 Tf 72 700 Td /Span << /ActualText (H) >> BDC (h) Tj EMC (ungary) Tj ET\n',
    'Hungary',
  ],
  'an underscore that is drawn as a rule': [
    `${textAt(72, 700, 'max')}${ruleAt(93.5, 700, 97, 700)}${textAt(97.5, 700, 'size')}`,
    'max_size',
  ],
  'the lines of a table of contents': [
    linesAt(72, 700, [
      `Shelter ${'.'.repeat(90)} 3`,
      `Depth ${'.'.repeat(92)} 7`,
      `Power ${'.'.repeat(91)} 9`,
    ]),
    'Shelter … 3\nDepth … 7\nPower … 9',
  ],
  'text that looks like markup': [
    textAt(72, 700, '# <b>*not*</b> [a](b)'),
    String.raw`\# \<b>\*not\*\</b> [a\](b)`,
  ],
  'text that is clipped away or off the page': [
    `${textAt(72, 700, 'Shown')}q 0 0 9 9 re W n ${textAt(72, 680, 'Clipped')}Q ${textAt(900, 700, 'Outside')}`,
    'Shown',
  ],
  'Chinese lines that wrap, before a number too': [
    cjkAt(72, 700, '河口的高潮总比外海晚到一两个小时上个月我在两个码头各放了一台水') +
      cjkAt(72, 684, '位计想看看这段时间差能不能只用水深算出来我们这里的平均水深约为') +
      textAt(72, 668, '12'),
    '河口的高潮总比外海晚到一两个小时上个月我在两个码头各放了一台水位计想看看这段时间差能不能只用水深算出来我们这里的平均水深约为12',
  ],
  'Japanese and Korean': [
    cjkAt(72, 700, '潮の満ち引き', 'Japan1') + cjkAt(72, 650, '밀물과 썰물', 'Korea1'),
    '潮の満ち引き\n\n밀물과 썰물',
  ],
}

for (const [name, [content, expected]] of Object.entries(PAGES)) {
  test(`PDF text: ${name}`, async (t) => {
    const { markdown, notes } = await read(t, [
      content +
        BODY +
        linesAt(
          72,
          300,
          Array(4).fill('Each reading goes to the board, which prints them all once a year.'),
        ),
    ])
    assert.equal(
      markdown.slice('<!-- Page 1 -->\n\n'.length, markdown.indexOf('\n\nThe gauge')),
      expected,
    )
    assert.equal(notes, undefined)
  })
}

test('a page is read upright, however it is turned', async (t) => {
  const upright = await textOf(t, BODY)
  for (const turn of [90, 180, 270])
    assert.equal(await textOf(t, BODY, { pageFields: `/Rotate ${turn}` }), upright)
  assert.equal(
    await textOf(t, `${BODY}q 0 1 -1 0 30 200 cm ${textAt(0, 0, 'Stamped in the margin')}Q`),
    `${upright}\n\nStamped in the margin`,
  )
})

test('a link keeps its address', async (t) => {
  const pageFields =
    '/Annots [<< /Subtype /Link /Rect [92 696 130 712] /A << /S /URI /URI (https://tides.example/datum) >> >>]'
  assert.equal(
    await textOf(t, textAt(72, 700, 'See datum for more.'), { pageFields }),
    'See [datum](https://tides.example/datum) for more.',
  )
})

test('bookmarks become headings, whether or not their words are on the page', async (t) => {
  const inner = `<< /Title <feff6f6e6c50> /A << /S /GoTo /D (tides) >> >>`
  const catalog = `/Outlines << /First << /Title (Choosing a site) /Dest [${pageRef(0)} /Fit] /First ${inner} >> >> /Names << /Dests << /Names [(tides) [${pageRef(1)} /XYZ 0 450 0]] >> >>`
  const { markdown } = await read(
    t,
    [textAt(72, 414, '1 Choosing a site') + BODY, textAt(72, 600, 'Above it.') + BODY],
    { catalog },
  )
  assert.match(
    markdown,
    /^<!-- Page 1 -->\n\n# 1 Choosing a site\n\nThe gauge[^]*Above it\.\n\n## 潮汐\n\nThe gauge/,
  )
})

test('tags give the order and the headings', async (t) => {
  const marked = (id, content) => `/P << /MCID ${id} >> BDC ${content}EMC\n`
  const element = (role, id) => `<< /S /${role} /Pg ${pageRef(0)} /K ${id} >>`
  const catalog = `/StructTreeRoot << /RoleMap << /Caption2 /H2 >> /K [${element('Caption2', 1)} ${element('P', 2)} ${element('P', 0)}] >>`
  const page =
    marked(0, textAt(72, 700, 'Read last.')) +
    marked(1, textAt(72, 600, 'Plain heading')) +
    marked(2, textAt(72, 586, 'Read first.'))
  assert.equal(await textOf(t, page, { catalog }), '## Plain heading\n\nRead first.\n\nRead last.')
})

test('each kind of page whose content is not in the text has its note, and a blank page has none', async (t) => {
  const drawing = '100 100 m 200 300 300 300 400 100 c f\n'
  const { markdown, notes } = await read(t, [
    BODY,
    '',
    SCAN,
    SCAN,
    drawing,
    BODY + textAt(72, 700, 'AB', { font: 'Mute' }),
    `q 0.5 0 0 0.5 0 0 cm ${SCAN}Q ${BODY}`,
  ])
  assert.match(markdown, /Page 6 -->\s+\ufffd\ufffd/)
  assert.deepEqual(
    notes.map((note) =>
      /(scanned|drawings|font|pictures)[^:]*: ([\d, -]+)\. To see one.*#page=(\d)/
        .exec(note)
        .slice(1),
    ),
    [
      ['scanned', '3-4', '3'],
      ['drawings', '5', '5'],
      ['font', '6', '6'],
      ['pictures', '7', '7'],
    ],
  )
})

test('a page whose content is missing from the file says so', async (t) => {
  const file = pdf([BODY, BODY]).toString('latin1').replace('/Contents 9 0 R', '/Contents 0 9 R')
  assert.match((await open(t).convert(Buffer.from(file, 'latin1'))).notes.join(), /damaged.*: 2\./)
})

test('every word of any layout comes out once', async (t) => {
  const uplink = open(t)
  for (let seed = 1; seed <= 60; seed++) {
    const { below, pick } = random(seed * 7919)
    const written = []
    const word = () => {
      // No two pages have numbers that could be theirs.
      const text = below(3)
        ? `w${written.length}${pick(['x', 'ya', 'zzle'])}`
        : `${10_000 + 977 * written.length}`
      return (written.push(text), text)
    }
    const words = (most) => Array.from({ length: 1 + below(most) }, word).join(' ')
    const style = () => ({ font: pick(['F', 'F', 'Bold', 'Mono']), size: pick([7, 8, 9]) })
    const grid = (y, isRuled) => {
      const rows = 1 + below(6)
      const columns = 2 + below(5)
      const own = style()
      const cell = (row, column) =>
        (isRuled && below(8) ? `${38 + 80 * column} ${y - 4 - 14 * row} 80 14 re S\n` : '') +
        (below(5) ? textAt(40 + 80 * column + below(2) * 20, y - 14 * row, word(), own) : '')
      return times(rows, (row) => times(columns, (column) => cell(row, column)))
    }
    const BANDS = [
      (y) => times(1 + below(7), (n) => textAt(40 + below(2) * 12, y - 12 * n, words(9), style())),
      (y) =>
        [40, 320]
          .map((x) => times(2 + below(6), (n) => textAt(x, y - 12 * n, words(4), { size: 9 })))
          .join(''),
      (y) =>
        times(1 + below(5), (n) =>
          textAt(40 + below(3) * 15, y - 12 * n, `${pick(['\x95', '-'])} ${words(5)}`, style()),
        ),
      (y) => times(7, (n) => textAt(40 + below(480), y - 12 * n - below(4), word(), style())),
      (y) => textAt(40, y - 20, words(3), { size: 18 }),
      (y) =>
        `q ${pick(['0 1 -1 0', '0 -1 1 0', '0.8 0.6 -0.6 0.8'])} 300 ${y - 45} cm ${textAt(0, 0, word(), style())}Q\n`,
      (y) => grid(y, true),
      (y) => grid(y, false),
    ]
    const pages = Array.from({ length: 1 + below(4) }, () =>
      times(8, (band) => pick(BANDS)(770 - 94 * band)),
    )
    const { markdown } = await uplink.convert(
      pdf(pages, { pageFields: `/Rotate ${pick([0, 0, 90])}` }),
    )
    // The head of a table that goes on is repeated on purpose.
    const once = markdown.split(/(?=<!-- Page)/).map((page, n, all) =>
      page
        .split('\n')
        .filter((line) => !(line.startsWith('| ') && all[n - 1]?.split('\n').includes(line)))
        .join('\n'),
    )
    assert.deepEqual(
      once
        .join('')
        .match(/w\d+[a-z]+|\d{5,}/g)
        .toSorted(),
      written.toSorted(),
      `seed ${seed}`,
    )
  }
})
