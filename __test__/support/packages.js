/** Writes the containers of Office files, and small documents in them. */
import { crc32, deflateRawSync } from 'node:zlib'

/** Writes little-endian numbers. Each pair is a size in bytes and a value. */
function numbers(...pairs) {
  return Buffer.concat(
    pairs.map(([size, value]) => {
      const bytes = Buffer.alloc(size)
      bytes.writeUIntLE(value, 0, size)
      return bytes
    }),
  )
}

/**
 * Writes a ZIP archive. `parts` holds the content of each file by its path. With `hasRawNames`, each
 * character of a path is one byte, in a charset that the archive does not name.
 */
export function zip(parts, { hasRawNames } = {}) {
  const entries = []
  const index = []
  let offset = 0
  for (const [path, content] of Object.entries(parts)) {
    const name = Buffer.from(path, hasRawNames ? 'latin1' : 'utf8')
    const bytes = Buffer.from(content)
    const packed = deflateRawSync(bytes, { level: 3 })
    const facts = numbers(
      [2, 20],
      [2, hasRawNames ? 0 : 0x800],
      [2, 8],
      [4, 0x21_0000],
      [4, crc32(bytes)],
      [4, packed.length],
      [4, bytes.length],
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

/** Writes a compound file, the container of Office 97, with one stream of at most 4096 bytes. */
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

/**
 * Writes an XLS workbook with one sheet of texts and numbers. Each of the other records is its type
 * and then its body as 16-bit numbers.
 */
export function xls(sheetName, rows, otherRecords = []) {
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
  const cells = rows.flatMap((values, row) =>
    values.map((value, column) => cell(value, row, column)),
  )
  const others = otherRecords.map(([type, ...words]) =>
    record(type, numbers(...words.map((word) => [2, word]))),
  )
  return compoundFile(
    'Workbook',
    Buffer.concat([globals(globals(0).length), start(0x10), ...cells, ...others, record(0x0a)]),
  )
}

const OOXML = 'http://schemas.openxmlformats.org'
const RELATIONS = `${OOXML}/officeDocument/2006/relationships`
const PREFIXES = `xmlns:r="${RELATIONS}" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:p="${OOXML}/presentationml/2006/main" xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:wp="${OOXML}/drawingml/2006/wordprocessingDrawing"`
const root = (tag, content) =>
  `<?xml version="1.0" encoding="UTF-8"?><${tag} xmlns="${OOXML}/spreadsheetml/2006/main" ${PREFIXES}>${content}</${tag}>`

/** Writes a relationships part from pairs of a type and a target. Their ids are r0, r1 and so on. */
function relations(...list) {
  const one = ([type, target], n) =>
    `<Relationship Id="r${n}" Type="${RELATIONS}/${type}" Target="${target}"/>`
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

/** Returns the parts of a workbook with one sheet, from the XML in its sheet and in its styles. */
export function xlsxParts(sheet, styles = '') {
  return ooxml('xl/workbook.xml', 'spreadsheetml.sheet', {
    'xl/workbook.xml': root('workbook', '<sheets><sheet name="Dues" r:id="r0"/></sheets>'),
    'xl/_rels/workbook.xml.rels': relations(['worksheet', 'sheet.xml'], ['styles', 'styles.xml']),
    'xl/sheet.xml': root('worksheet', sheet),
    'xl/styles.xml': root('styleSheet', styles),
  })
}

/** Returns the parts of a Word document whose body is this XML. */
export function docxParts(body) {
  return ooxml('word/document.xml', 'wordprocessingml.document', {
    'word/document.xml': root('w:document', `<w:body>${body}</w:body>`),
  })
}

/**
 * Returns the parts of a presentation. Each slide is given as the XML of its `shapes`. The parts are
 * numbered in reverse, so that only the list of slides gives their order.
 */
export function pptxParts(slides) {
  const tree = (tag, shapes) =>
    root(tag, `<p:cSld><p:spTree><p:nvGrpSpPr/><p:grpSpPr/>${shapes}</p:spTree></p:cSld>`)
  const file = (n) => `slide${slides.length - n}.xml`
  const parts = slides.map(({ shapes }, n) => [`ppt/slides/${file(n)}`, tree('p:sld', shapes)])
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
