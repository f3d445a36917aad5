/** `npm run train -- CORPUS`: rewrites the main-content model. It never sees the held-out sites. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { corpusFolder, fromLines, readPages, score, summarize, toLines } from '../../bench/lib/corpus.js'
import { announce, cache, root, run, rustTarget } from '../lib/run.js'
import { pythonPackages } from '../lib/setup.js'

const folder = corpusFolder()
const pages = readPages(folder).filter((page) => !page.isHeldOut)
const python = pythonPackages('train', ['catboost~=1.2', 'regex'])('python')
const work = join(cache, 'training')
mkdirSync(work, { recursive: true })
writeFileSync(join(work, 'pages.jsonl'), toLines(pages))

announce('Building the examiner')
run('cargo', ['build', '--release', '--example', 'examine', '--target', rustTarget()])
announce(`Training on ${pages.length} pages`)
const examiner = join(process.env.CARGO_TARGET_DIR ?? join(root, 'target'), rustTarget(), 'release/examples/examine')
run(python, ['-B', 'scripts/train/train.py', examiner, work, 'src/document/html/content/model.json'])
console.table({ 'cross-validated': summarize(score(folder, pages, fromLines(readFileSync(join(work, 'predictions.jsonl'), 'utf8')))) })
