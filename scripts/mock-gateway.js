/** `npm run mock:gateway [port]`: try the provider with no JiuwenSwarm. */
import { installModules } from './lib/setup.js'

installModules()
const { startMockGateway } = await import('./lib/mock-gateway.js')
const port = Number(process.argv[2] ?? 19_000)
try {
  const { url } = await startMockGateway({ port })
  console.log(
    `The mock gateway listens on ${url}. Choose the model "Jiuwen" in DSH. Ctrl+C stops it.`,
  )
} catch (error) {
  console.error(
    `Cannot listen (${/** @type {Error} */ (error).message}). Name another port: npm run mock:gateway -- 19100`,
  )
  process.exitCode = 1
}
