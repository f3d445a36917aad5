/** Fills .cache for the steps of `npm test` that are named. It runs while the addon compiles. */
import { installManuals } from '../__test__/support/docs/manuals.js'
import { installStandardLibraries } from './lib/platforms.js'
import { cache } from './lib/run.js'
import { compileGateway, installCargoDeny, installDsh } from './lib/setup.js'

const steps = process.argv.slice(2)
if (steps.includes('lint')) installCargoDeny()
if (steps.includes('addon') || steps.includes('browser')) installManuals()
if (steps.includes('e2e') || steps.includes('install')) installDsh(cache)
if (steps.includes('e2e')) compileGateway()
if (steps.includes('platforms')) installStandardLibraries()
