/** `npm run bench:limits`: how soon each hostile input of the tests is dealt with. */
import { buildAddon } from '../scripts/lib/setup.js'
import { loadSupport, scoped } from './lib/support.js'

buildAddon()
const { meetHostile } = await loadSupport('hostile')
console.table(await scoped(meetHostile), ['outcome', 'chars', 'ms'])
