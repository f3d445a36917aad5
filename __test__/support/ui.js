/** DSH's Web UI in Chromium. */
import assert from 'node:assert/strict'
import { chromium } from 'playwright-core'
import { executable } from './browser.js'
import { until } from './index.js'

export async function openUi(t, web, options) {
  const args = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']
  const browser = await chromium.launch({ executablePath: executable, args })
  t.after(() => browser.close())
  const page = await browser.newPage({
    locale: 'en-US',
    viewport: { width: 1180, height: 900 },
    ...options,
  })
  page.setDefaultTimeout(60_000)
  // With only loopback, the UI would think itself disconnected.
  await page.addInitScript(() => Object.defineProperty(navigator, 'onLine', { get: () => true }))
  await page.goto(web.url)
  // DSH greets only its first visitor.
  if (!web.wasVisited) await page.getByRole('button', { name: /^(Continue|继续)$/ }).click()
  web.wasVisited = true
  return page
}

export async function openCard(page) {
  await page
    .getByRole('button', { name: /^(Plugins|插件)$/ })
    .first()
    .click()
  await page
    .getByText(/^Uplink/)
    .first()
    .click()
  await page.locator('form.uplink').waitFor()
  return page.locator('form.uplink')
}

/** Opens each group's settings, but not the advanced ones. */
export const unfold = (card) =>
  card
    .locator('section > details')
    .evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)))

export const shows = (place, text) =>
  until(async () => text.test(await place.innerText())).catch(async () =>
    assert.match(await place.innerText(), text),
  )
