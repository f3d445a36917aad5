/**
 * `npm run train -- CORPUS`: rewrites the main-content model. It prints the figures of a
 * cross-validation by site and by generator.
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  corpusFolder,
  fromLines,
  readParts,
  score,
  summarize,
  toLines,
} from '../../bench/lib/corpus.js'
import { announce, cache, root, run, rustTarget } from '../lib/run.js'
import { pythonPackages } from '../lib/setup.js'

const folder = corpusFolder()
const parts = readParts(folder)
const pages = Object.values(parts).flat()
const python = pythonPackages('train', ['catboost~=1.2', 'regex'])('python')
const work = join(cache, 'training')
mkdirSync(work, { recursive: true })
writeFileSync(join(work, 'pages.jsonl'), toLines(pages))

announce('Building the examiner')
run('cargo', ['build', '--release', '--example', 'examine', '--target', rustTarget()])
announce(`Training on ${pages.length} pages`)
const examiner = join(
  process.env.CARGO_TARGET_DIR ?? join(root, 'target'),
  rustTarget(),
  'release/examples/examine',
)
run(python, [
  '-B',
  'scripts/train/train.py',
  examiner,
  work,
  'crates/document/src/html/content/model/model.json',
])
const predictions = fromLines(readFileSync(join(work, 'predictions.jsonl'), 'utf8'))
for (const [name, part] of Object.entries(parts)) {
  console.table({ [`${name}, cross-validated`]: summarize(score(folder, part, predictions)) })
}
