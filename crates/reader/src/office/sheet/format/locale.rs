//! The words and numerals of the language that a format names, as in `[$-804]`.

use crate::office::text::numerals;

const CHINESE: u32 = 0x04;
const JAPANESE: u32 = 0x11;
const KOREAN: u32 = 0x12;

/// A language's code in Windows, its tag, its months and its weekdays from Monday on. Other
/// languages get the first row.
#[rustfmt::skip]
const LANGUAGES: [(u32, &str, &str, &str); 11] = [
    (0x09, "en", "January February March April May June July August September October November December", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
    (CHINESE, "zh", "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月", "星期一 星期二 星期三 星期四 星期五 星期六 星期日"),
    (JAPANESE, "ja", "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月", "月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日"),
    (KOREAN, "ko", "1월 2월 3월 4월 5월 6월 7월 8월 9월 10월 11월 12월", "월요일 화요일 수요일 목요일 금요일 토요일 일요일"),
    (0x07, "de", "Januar Februar März April Mai Juni Juli August September Oktober November Dezember", "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag"),
    (0x0a, "es", "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre", "lunes martes miércoles jueves viernes sábado domingo"),
    (0x0c, "fr", "janvier février mars avril mai juin juillet août septembre octobre novembre décembre", "lundi mardi mercredi jeudi vendredi samedi dimanche"),
    (0x10, "it", "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre", "lunedì martedì mercoledì giovedì venerdì sabato domenica"),
    (0x13, "nl", "januari februari maart april mei juni juli augustus september oktober november december", "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag"),
    (0x16, "pt", "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro", "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo"),
    (0x19, "ru", "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь", "понедельник вторник среда четверг пятница суббота воскресенье"),
];

/// The language and the region in the lower 16 bits, and the calendar in the next 8.
#[derive(Clone, Copy, Default)]
pub struct Locale(u32);

fn word(words: &str, index: usize) -> &str {
    words.split(' ').nth(index).unwrap_or_default()
}

fn start(word: &str, chars: usize) -> String {
    word.chars().take(chars).collect()
}

impl Locale {
    /// Reads a code such as "804", or a tag such as "zh-CN".
    pub fn parse(text: &str) -> Self {
        let tagged = LANGUAGES
            .iter()
            .find(|(_, tag, ..)| text.starts_with(&format!("{tag}-")));
        Self(match tagged {
            _ if text.starts_with("zh-TW") => 0x404,
            Some((code, ..)) => *code,
            None => u32::from_str_radix(text, 16).unwrap_or(0),
        })
    }

    fn language(self) -> u32 {
        self.0 & 0x3ff
    }

    pub fn is_japanese(self) -> bool {
        self.language() == JAPANESE
    }

    pub fn is_taiwanese(self) -> bool {
        self.0 & 0xffff == 0x404
    }

    pub fn has_buddhist_years(self) -> bool {
        self.0 >> 16 & 0xff == 7
    }

    fn words(self) -> (&'static str, &'static str) {
        let own = LANGUAGES.iter().find(|(code, ..)| *code == self.language());
        let (.., months, weekdays) = own.unwrap_or(&LANGUAGES[0]);
        (months, weekdays)
    }

    /// Returns a month's name for this many repeats of `m`.
    pub fn month(self, index: usize, count: usize) -> String {
        let name = word(self.words().0, index);
        match count {
            3 if self.language() == CHINESE => format!("{}月", index + 1),
            // In French, three letters do not tell June from July.
            3 if name.starts_with("jui") => start(name, 4),
            3 => start(name, 3),
            5 => start(name, 1),
            _ => name.into(),
        }
    }

    pub fn weekday(self, index: usize, is_long: bool) -> String {
        let name = word(self.words().1, index);
        match self.language() {
            _ if is_long => name.into(),
            CHINESE => name.replace("星期", "周"),
            JAPANESE | KOREAN => start(name, 1),
            _ => start(name, 3),
        }
    }

    /// Returns the weekday for `aaa`, which only East Asian versions of Excel have.
    pub fn east_asian_weekday(self, index: usize, is_long: bool) -> String {
        match self.language() {
            JAPANESE | KOREAN => self.weekday(index, is_long),
            _ => Self(CHINESE).weekday(index, is_long).replace('周', ""),
        }
    }

    pub fn meridiem(self) -> Option<[&'static str; 2]> {
        match self.language() {
            CHINESE => Some(["上午", "下午"]),
            JAPANESE => Some(["午前", "午後"]),
            KOREAN => Some(["오전", "오후"]),
            _ => None,
        }
    }

    /// Returns the signs for `[DBNum1]` and the like.
    pub fn numerals(self, style: u8) -> Option<&'static str> {
        Some(match style {
            1 if self.is_japanese() => numerals::JAPANESE,
            2 if self.is_japanese() => numerals::JAPANESE_LEGAL,
            1 if self.is_taiwanese() => numerals::TRADITIONAL,
            2 if self.is_taiwanese() => numerals::TRADITIONAL_LEGAL,
            1 => numerals::SIMPLIFIED,
            2 => numerals::SIMPLIFIED_LEGAL,
            3 => "０１２３４５６７８９",
            _ => return None,
        })
    }
}
