/** The real documents that the examples read. `scripts/install-tools.js` downloads them beforehand. */
import { debianFile } from '../../../scripts/lib/setup.js'

export const installManuals = () => ({
  python: debianFile('python3.11-doc', 'usr/share/doc/python3.11/html'),
  postgresql: debianFile('postgresql-doc-15', 'usr/share/doc/postgresql-doc-15/html'),
  policy: debianFile('debian-policy', 'usr/share/doc/debian-policy/policy.pdf.gz'),
})
