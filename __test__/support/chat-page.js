/** A chat in DSH's Web UI, used as a person uses it, in one language. */
import assert from 'node:assert/strict'
import { until } from './index.js'
import { openUi } from './ui.js'

export const LOCALES = ['en-US', 'zh-CN']

const FOR_THE_MODEL = /\bthe user\b|pass offset|untrusted|web-content-|call web_|undefined|\{\w+\}/i
const ENGLISH = /\b(the|is|was|to|of|and|not|your|has|with)\b/i

/** Leaves a workspace in which the page opens a new chat. */
export const addWorkspace = (web, cwd) =>
  web.run((ctx, _, folder) => void ctx.get('workspaceRegistry').create(folder, 'work'), cwd)

export async function openChatPage(t, web, locale) {
  const page = await openUi(t, web, { locale })
  const crashes = []
  page.on('pageerror', (error) => crashes.push(error))
  t.after(() => assert.deepEqual(crashes, []))
  const pick = (english, chinese) => (locale === 'zh-CN' ? chinese : english)
  const button = (english, chinese) =>
    page.getByRole('button', { name: pick(english, chinese) }).last()
  const idle = () =>
    until(() =>
      web.run((ctx) =>
        ctx
          .get('agents')
          .list()
          .every(({ status }) => status === 'idle'),
      ),
    )

  async function type(line) {
    await page.getByRole('textbox').last().click()
    await page.keyboard.insertText(line)
    await page.keyboard.press('Enter')
  }

  /** Fails if the text has words that were meant for the model, or English on a Chinese page. */
  function assertForPerson(text) {
    assert.doesNotMatch(text, FOR_THE_MODEL)
    if (locale === 'zh-CN') assert.doesNotMatch(text, ENGLISH)
    return text
  }

  return {
    page,
    pick,
    button,
    idle,
    type,
    assertForPerson,
    /** Waits until the text is in view, and not in a part that DSH has folded. */
    shown: (english, chinese = english) =>
      page.getByText(pick(english, chinese)).filter({ visible: true }).last().waitFor(),
    /** Opens the finished turns, whose steps DSH folds. */
    async unfoldTurns() {
      const groups = pick(
        /^(Called tools|Visited web pages|Searched the web|Read files)/,
        /^(已调用工具|已访问网页|已搜索网页|已读取文件)/,
      )
      for (const name of [pick(/^Completed/, /^已完成/), groups]) {
        const folded = page.getByRole('button', { name, expanded: false })
        while (await folded.count()) await folded.first().click()
      }
    },
    /** Runs `/jiuwen` between turns, and returns its answer. */
    async command(line) {
      await idle()
      const answers = page.locator('[data-uplink-command]')
      const answer = answers.nth(await answers.count())
      await type(`/jiuwen ${line}`)
      await answer.filter({ hasNotText: pick('Working…', '进行中…') }).waitFor()
      return answer.innerText()
    },
    /** Selecting a model makes it the default for new chats. */
    async newChat(model) {
      await idle()
      await web.session(model)
      await page
        .getByRole('button', { name: pick(/^New session/i, /^新建?会话/) })
        .first()
        .click()
      await page.locator('[data-chat-anchor-key]').first().waitFor({ state: 'detached' })
    },
  }
}
