/** Writes the containers of Office files and e-books, and small documents in them. */
import { crc32, deflateRawSync } from 'node:zlib'

/** Little-endian numbers: each pair is a size in bytes and a value. */
function numbers(...pairs) {
  return Buffer.concat(
    pairs.map(([size, value]) => {
      const bytes = Buffer.alloc(size)
      bytes.writeUIntLE(value, 0, size)
      return bytes
    }),
  )
}

/** `claimedSize` is a lie about the size of each part. */
export function zip(parts, { isLocked = false, claimedSize } = {}) {
  const entries = []
  const index = []
  let offset = 0
  for (const [path, content] of Object.entries(parts)) {
    const name = Buffer.from(path)
    const bytes = Buffer.from(content)
    const packed = deflateRawSync(bytes, { level: 3 })
    const facts = numbers(
      [2, 20],
      [2, 0x800 + Number(isLocked)],
      [2, 8],
      [4, 0x21_0000],
      [4, crc32(bytes)],
      [4, packed.length],
      [4, claimedSize ?? bytes.length],
      [2, name.length],
      [2, 0],
    )
    index.push(Buffer.from('PK\x01\x02\x14\0'), facts, Buffer.alloc(10), numbers([4, offset]), name)
    entries.push(Buffer.from('PK\x03\x04'), facts, name, packed)
    offset += 30 + name.length + packed.length
  }
  const count = Object.keys(parts).length
  const directory = Buffer.concat(index)
  return Buffer.concat([
    ...entries,
    directory,
    Buffer.from('PK\x05\x06\0\0\0\0'),
    numbers([2, count], [2, count], [4, directory.length], [4, offset], [2, 0]),
  ])
}

/** The container of Office 97, with one stream of at most 4096 bytes. */
export function compoundFile(streamName, content) {
  const END = 0xffff_fffe
  const FREE = 0xffff_ffff
  const sector = (bytes, fill) => Buffer.concat([bytes, Buffer.alloc(512 - bytes.length, fill)])
  const header = Buffer.concat([
    Buffer.from('d0cf11e0a1b11ae1', 'hex'),
    Buffer.alloc(16),
    numbers(
      [2, 0x3e],
      [2, 3],
      [2, 0xfffe],
      [2, 9],
      [2, 6],
      [6, 0],
      [4, 0],
      [4, 1],
      [4, 1],
      [4, 0],
      [4, 4096],
      [4, END],
      [4, 0],
      [4, END],
      [4, 0],
      [4, 0],
    ),
  ])
  const chains = numbers(...[0xffff_fffd, END, 3, 4, 5, 6, 7, 8, 9, END].map((next) => [4, next]))
  const entry = (name, type, child, start, size) => {
    const text = Buffer.from(name, 'utf16le')
    const links = numbers(
      [2, name ? text.length + 2 : 0],
      [1, type],
      [1, 1],
      [4, FREE],
      [4, FREE],
      [4, child],
    )
    return Buffer.concat([
      text,
      Buffer.alloc(64 - text.length),
      links,
      Buffer.alloc(36),
      numbers([4, start], [4, size], [4, 0]),
    ])
  }
  const directory = [
    entry('Root Entry', 5, 1, END, 0),
    entry(streamName, 2, FREE, 2, 4096),
    entry('', 0, FREE, 0, 0),
    entry('', 0, FREE, 0, 0),
  ]
  return Buffer.concat([
    sector(header, 0xff),
    sector(chains, 0xff),
    ...directory,
    content,
    Buffer.alloc(4096 - content.length),
  ])
}

/** One sheet of texts and numbers. */
export function xls(sheetName, rows, { hiddenRow } = {}) {
  const record = (type, ...body) =>
    Buffer.concat([numbers([2, type], [2, Buffer.concat(body).length]), ...body])
  const start = (kind) => record(0x809, numbers([2, 0x600], [2, kind]), Buffer.alloc(12))
  const globals = (sheetAt) =>
    Buffer.concat([
      start(5),
      record(
        0x85,
        numbers([4, sheetAt], [2, 0], [1, sheetName.length], [1, 1]),
        Buffer.from(sheetName, 'utf16le'),
      ),
      record(0x0a),
    ])
  const cell = (value, row, column) => {
    const place = numbers([2, row], [2, column], [2, 0])
    if (typeof value === 'number')
      return record(0x203, place, Buffer.from(new Float64Array([value]).buffer))
    return record(0x204, place, numbers([2, value.length], [1, 1]), Buffer.from(value, 'utf16le'))
  }
  const hiding =
    hiddenRow === undefined
      ? []
      : [record(0x208, numbers([2, hiddenRow]), Buffer.alloc(10), numbers([4, 0x120]))]
  const cells = rows.flatMap((values, row) =>
    values.map((value, column) => cell(value, row, column)),
  )
  return compoundFile(
    'Workbook',
    Buffer.concat([globals(globals(0).length), start(0x10), ...hiding, ...cells, record(0x0a)]),
  )
}

const OOXML = 'http://schemas.openxmlformats.org'
const RELATIONS = `${OOXML}/officeDocument/2006/relationships`
const PREFIXES = `xmlns:r="${RELATIONS}" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:p="${OOXML}/presentationml/2006/main" xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:wp="${OOXML}/drawingml/2006/wordprocessingDrawing"`
const root = (tag, content) =>
  `<?xml version="1.0" encoding="UTF-8"?><${tag} xmlns="${OOXML}/spreadsheetml/2006/main" ${PREFIXES}>${content}</${tag}>`

/** Each is a type and a target, and gets its place in the list as its id: r0, r1 and so on. */
function relations(...list) {
  const one = ([type, target], n) =>
    `<Relationship Id="r${n}" Type="${RELATIONS}/${type}" Target="${target}"${type === 'hyperlink' ? ' TargetMode="External"' : ''}/>`
  return `<Relationships xmlns="${OOXML}/package/2006/relationships">${list.map(one).join('')}</Relationships>`
}

function ooxml(mainPart, mediaType, parts) {
  const types = `<Types xmlns="${OOXML}/package/2006/content-types"><Override PartName="/${mainPart}" ContentType="application/vnd.openxmlformats-officedocument.${mediaType}.main+xml"/></Types>`
  return {
    '[Content_Types].xml': types,
    '_rels/.rels': relations(['officeDocument', mainPart]),
    ...parts,
  }
}

/**
 * `parts` has the root's content of each other part, such as `styles`. The relation r0 is a link.
 */
export function docxParts(body, parts = {}) {
  const others = Object.entries(parts).map(([name, content]) => [
    `word/${name}.xml`,
    root(`w:${name}`, content),
  ])
  return ooxml('word/document.xml', 'wordprocessingml.document', {
    'word/document.xml': root('w:document', `<w:body>${body}</w:body>`),
    'word/_rels/document.xml.rels': relations(
      ['hyperlink', 'https://tides.example/datum'],
      ...Object.keys(parts).map((name) => [name, `${name}.xml`]),
    ),
    ...Object.fromEntries(others),
  })
}

/**
 * Each sheet has a `name`, its `xml`, and maybe a `state`. A cell's style is its place in
 * `formats`.
 */
export function xlsxParts(sheets, formats = ['General']) {
  const listed = sheets.map(
    ({ name, state }, n) =>
      `<sheet name="${name}" sheetId="${n + 1}"${state ? ` state="${state}"` : ''} r:id="r${n}"/>`,
  )
  const codes = formats.map((code, n) => `<numFmt numFmtId="${164 + n}" formatCode="${code}"/>`)
  const styles = formats.map((_, n) => `<xf numFmtId="${164 + n}"/>`)
  return ooxml('xl/workbook.xml', 'spreadsheetml.sheet', {
    'xl/workbook.xml': root('workbook', `<sheets>${listed.join('')}</sheets>`),
    'xl/_rels/workbook.xml.rels': relations(
      ...sheets.map((_, n) => ['worksheet', `worksheets/sheet${n}.xml`]),
      ['styles', 'styles.xml'],
    ),
    'xl/styles.xml': root(
      'styleSheet',
      `<numFmts>${codes.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs>`,
    ),
    ...Object.fromEntries(
      sheets.map(({ xml }, n) => [`xl/worksheets/sheet${n}.xml`, root('worksheet', xml)]),
    ),
  })
}

/**
 * Each slide has its `shapes`, and maybe those of its `notes`. The parts are numbered against the
 * order of the show.
 */
export function pptxParts(slides) {
  const tree = (tag, shapes) =>
    root(tag, `<p:cSld><p:spTree><p:nvGrpSpPr/><p:grpSpPr/>${shapes}</p:spTree></p:cSld>`)
  const file = (n) => `slide${slides.length - n}.xml`
  const parts = slides.flatMap(({ shapes, notes }, n) => {
    const noted = [
      [`ppt/slides/_rels/${file(n)}.rels`, relations(['notesSlide', `../notesSlides/${file(n)}`])],
      [`ppt/notesSlides/${file(n)}`, tree('p:notes', notes)],
    ]
    return [[`ppt/slides/${file(n)}`, tree('p:sld', shapes)], ...(notes ? noted : [])]
  })
  return ooxml('ppt/presentation.xml', 'presentationml.presentation', {
    'ppt/presentation.xml': root(
      'p:presentation',
      `<p:sldIdLst>${slides.map((_, n) => `<p:sldId id="${256 + n}" r:id="r${n}"/>`).join('')}</p:sldIdLst>`,
    ),
    'ppt/_rels/presentation.xml.rels': relations(
      ...slides.map((_, n) => ['slide', `slides/${file(n)}`]),
    ),
    ...Object.fromEntries(parts),
  })
}

/** `kind` is text, spreadsheet or presentation. */
export function odfParts(kind, body) {
  const names = {
    office: 'office',
    text: 'text',
    table: 'table',
    draw: 'drawing',
    presentation: 'presentation',
    svg: 'svg-compatible',
  }
  const prefixes = Object.entries(names)
    .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
    .join(' ')
  return {
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    'content.xml': `<office:document-content ${prefixes} xmlns:xlink="http://www.w3.org/1999/xlink"><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
  }
}

/** The chapters, by file name. `spine` is their order. */
export function epubParts(chapters, spine = Object.keys(chapters)) {
  const manifest = Object.keys(chapters).map(
    (name) =>
      `<item id="${name}" href="text/${encodeURIComponent(name)}" media-type="application/xhtml+xml"/>`,
  )
  const page = (body) =>
    `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>${body}</body></html>`
  return {
    mimetype: 'application/epub+zip',
    'META-INF/container.xml':
      '<container><rootfiles><rootfile full-path="book/index.opf"/></rootfiles></container>',
    'book/index.opf': `<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>潮汐</dc:title></metadata><manifest>${manifest.join('')}</manifest><spine>${spine.map((name) => `<itemref idref="${name}"/>`).join('')}</spine></package>`,
    ...Object.fromEntries(
      Object.entries(chapters).map(([name, body]) => [`book/text/${name}`, page(body)]),
    ),
  }
}
