/** Writes small PDFs. */
import { deflateSync } from 'node:zlib'

export const flate = (bytes) => deflateSync(bytes).toString('latin1')

/** Returns the commands that draw one line of text in Helvetica. */
export const textAt = (x, y, words, { size = 11 } = {}) =>
  `BT /F ${size} Tf ${x} ${y} Td (${words.replace(/[()\\]/g, '\\$&')}) Tj ET\n`

/** Returns the reference to the object of a page. Pages count from 0. */
const pageRef = (n) => `${6 + 2 * n} 0 R`

export const ruledTable = (rows) =>
  rows
    .flatMap((cells, row) =>
      cells.map(
        (cell, column) =>
          `${72 + 140 * column} ${600 - 24 * row} 140 24 re S\n${textAt(78 + 140 * column, 607 - 24 * row, cell)}`,
      ),
    )
    .join('')

export const SCAN = 'q 612 0 0 792 0 0 cm /Scan Do Q\n'

/**
 * Writes a PDF from the content stream of each page. `filter` says how those streams and the `forms`
 * are compressed, and `pageFields` adds to or overrides the entries of each page.
 */
export function pdf(pages, { isLocked, filter = '', forms = [], pageFields = '' } = {}) {
  const stream = (fields, data) =>
    `<< ${fields} /Length ${data.length} >>\nstream\n${data}\nendstream`
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, n) => pageRef(n)).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>',
    stream(
      '/Subtype /Image /Width 1200 /Height 1600 /ColorSpace /DeviceGray /BitsPerComponent 1',
      'U'.repeat(240_000),
    ),
    '<< /Title (A report) >>',
    ...pages.flatMap((content, n) => [
      `<< ${pageFields} /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents ${7 + 2 * n} 0 R /Resources << /Font << /F 3 0 R >> ${content.includes(SCAN) ? '/XObject << /Scan 4 0 R >>' : ''} >> >>`,
      stream(filter, content),
    ]),
    ...forms.map((content) => stream(`/Subtype /Form /BBox [0 0 612 792] ${filter}`, content)),
    `<< /Filter /Standard /V 1 /R 2 /P -4 /O <${'12'.repeat(32)}> /U <${'34'.repeat(32)}> >>`,
  ]
  const trailer = isLocked
    ? `/Encrypt ${objects.length} 0 R /ID [<${'ab'.repeat(16)}> <${'ab'.repeat(16)}>]`
    : ''
  let file = '%PDF-1.4\n'
  const offsets = objects.map(
    (object, n) => [file.length, (file += `${n + 1} 0 obj\n${object}\nendobj\n`)][0],
  )
  const table = offsets.map((offset) => `${String(offset).padStart(10, '0')} 00000 n \n`).join('')
  const size = objects.length + 1
  return Buffer.from(
    `${file}xref\n0 ${size}\n0000000000 65535 f \n${table}trailer\n<< /Size ${size} /Root 1 0 R /Info 5 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`,
    'latin1',
  )
}

/**
 * A PDF that draws one long form over and over. On any machine its reader works until it reaches
 * its limit on CPU time, and `padding` bytes of the file raise that limit by 20 µs each.
 */
export const endlessPdf = (padding = 3_000_000) =>
  pdf([flate('/X Do\n'.repeat(100_000))], {
    filter: '/Filter /FlateDecode',
    forms: [flate('1 w\n'.repeat(500_000))],
    pageFields: `/Resources << /XObject << /X 8 0 R >> >> /Padding (${'x'.repeat(padding)})`,
  })
