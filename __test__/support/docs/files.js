/** The files in the folder in which the examples run. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { tar } from '../archives.js'
import { docxParts, xls, zip } from '../packages.js'
import { pdf, ruledTable, SCAN, textAt } from '../pdf.js'

const run = (text, tag = 't') => `<w:r><w:${tag} xml:space="preserve">${text}</w:${tag}></w:r>`
const paragraph = (...runs) => `<w:p>${runs.join('')}</w:p>`
const heading = (text) => `<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr>${run(text)}</w:p>`

const CONTRACT = [
  heading('Payment'),
  paragraph(
    run('Invoices are due within '),
    `<w:del>${run('30', 'delText')}</w:del><w:ins>${run('14')}</w:ins>`,
    run(' days.'),
  ),
  heading('Termination'),
  paragraph(run('Either party may end this contract with three months of notice.')),
].join('')

const BUILD_LOG = `Running 4 tests
PASS cart adds an item
XFAIL cart applies two coupons
FAIL checkout rounds the total
    expected 19.99, got 19.98
    at checkout.test.js:42
PASS checkout sends a receipt
1 of 4 tests failed
`

const ORDERS = {
  shop: 'Eastport',
  orders: [
    { id: 1001, customer: 'Ada', total: 19.99 },
    { id: 1002, customer: 'Lin', total: 240, refunded: true },
  ],
}

const json = (value) => `${JSON.stringify(value, null, 2)}\n`

export const exampleFiles = ({ python, policy }) => ({
  'policy.pdf': gunzipSync(readFileSync(policy)),
  'tzinfo_examples.py': readFileSync(
    join(python, '_downloads/6dc1f3f4f0e6ca13cb42ddf4d6cbc8af/tzinfo_examples.py'),
  ),
  'report.pdf': pdf([
    textAt(72, 700, 'Quarterly report', { size: 20 }) +
      textAt(72, 660, 'Sales rose in both regions. The signed statement is on the next page.') +
      ruledTable([
        ['Region', 'Q1', 'Q2'],
        ['North', '1,200', '1,350'],
        ['South', '980', '1,100'],
      ]),
    SCAN,
  ]),
  'contract.docx': zip(docxParts(CONTRACT)),
  'stock.xls': xls('Stock', [
    ['Item', 'Count', 'Price'],
    ['Rope', 40, 12.5],
    ['Anchor', 3, 189],
  ]),
  'build.log.gz': gzipSync(BUILD_LOG),
  'orders.json': json(ORDERS),
  'cities.csv': 'city,country,offices\nLisbon,Portugal,2\nOsaka,Japan,1\nQuito,Ecuador,3\n',
  // "城市,数量" and "北京,12" in GBK.
  'sales.csv': Buffer.from('b3c7cad02ccafdc1bf0ab1b1bea92c31320a', 'hex'),
  'shop-1.0.0.tgz': gzipSync(
    tar({
      'package/package.json': json({ name: 'shop', dependencies: { express: '^4.21.0' } }),
      'package/index.js': "export const name = 'shop'\n",
      'package/README.md': '# Shop\n',
    }),
  ),
})
