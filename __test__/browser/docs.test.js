/** The manual's examples that need a browser. They are the ones that name `localhost:3000`. */
import { test } from 'node:test'
import { executable } from '../support/browser.js'
import { testExamples } from '../support/docs/examples.js'
import { startDisplay, startMembersSite } from '../support/sign-in.js'

const page = (title, body, script = '') =>
  `<!doctype html><title>${title}</title><main><h1>${title}</h1>${body}</main><script>${script}</script>`

const PAGES = {
  '/status': page(
    'Service status',
    '<p id=state>Loading…</p>',
    `state.textContent = 'All 12 services are running.'`,
  ),
  '/releases': page(
    'Releases',
    '<ul id=list><li>2.2 adds exports to CSV.</li><li>2.1 adds a dark theme.</li></ul><button id=more>Load more</button>',
    `const older = ['2.0 adds team accounts.', '1.0 is the first release.']
    more.onclick = () => {
      list.insertAdjacentHTML('beforeend', '<li>' + older.shift())
      if (older.length === 0) more.remove()
    }`,
  ),
  '/offices': page(
    'Offices',
    '<form id=form><input id=query aria-label=Search></form><table><thead><tr><th>City<th>Phone<tbody id=rows></table>',
    `const offices = [['Lisbon', '555-0101'], ['Osaka', '555-0102'], ['Quito', '555-0103']]
    const show = () => (rows.innerHTML = offices
      .filter(([city]) => city.includes(query.value))
      .map((cells) => '<tr><td>' + cells.join('<td>')).join(''))
    form.onsubmit = () => (show(), false)
    show()`,
  ),
}

const MEMBERS_PAGES = {
  '/handbook': page('Handbook', '<p>Releases go out on Tuesdays, after the tests have passed.</p>'),
}

test('each example with a browser prints what its page shows', async (t) => {
  const app = await startMembersSite(t, MEMBERS_PAGES)
  Object.assign(app.everyone, PAGES)
  const { signIn } = await startDisplay(t)
  await testExamples(t, {
    app,
    env: { CHROME_PATH: executable },
    login: (url, env) => signIn(app, { url, env }),
  })
})
