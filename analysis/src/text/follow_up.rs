//! Tells a prompt that only answers the agent, or urges it on, from one that states a task.
//!
//! Length is no guide: "fix login" is a task, and "yes, that looks good to me, please go ahead" is none. A task names
//! something, so a follow-up is a prompt whose every word is among those that name nothing.

use super::among;

/// Lower case, with no apostrophes.
const EMPTY_WORDS: &[&str] = &[
    // Assent, dissent and thanks.
    "y ya yah ye yea yeah yep yes yess yup aye ok okay okey okie k kk alright sure surely certainly absolutely \
     definitely exactly indeed agree agreed approve approved accept accepted confirm confirmed correct right fine \
     good great nice cool perfect awesome excellent amazing lovely wonderful brilliant sweet better best lgtm sgtm \
     wfm ack roger understood noted gotcha got n no nope nah not never mind nevermind nvm wrong thanks thank thx \
     ty tysm cheers please pls plz sorry oops hm hmm ah oh um uh huh wow hi hello hey well job done much lot very \
     really course problem worries sense reasonable idea love like",
    // Urging on, and holding back.
    "go going goes ahead on onward continue continuing proceed carry keep resume finish complete next try retry \
     again redo repeat rerun run do doing does did make makes made so apply implement fix start begin execute ship \
     send commit push merge work works worked working stop wait hold skip undo revert use pick choose take prefer \
     look looks looking sound sounds seems see think feel free want need say said suggest suggested recommend \
     recommended proposed described discussed planned left leave off where were was get move forward \
     broken fails failed failing",
    // What points back at the agent's last answer.
    "it its that thats this these those them they all both either neither everything rest remaining same other \
     one ones two three four five first second third fourth last former latter above option options choice number \
     plan approach suggestion suggestions recommendation proposal change changes step steps way thing things time \
     more once whatever whichever what why how",
    // The words that hold a sentence together.
    "a an the and or but then now just still also too anyway though for to with of as at by in up out if is are be \
     i im id ill me my we us you your youre lets let can could would will should shall may dont doesnt didnt isnt \
     have has",
    // Spanish and Portuguese.
    "sí si vale claro dale adelante continúa continua continuar continúe sigue seguir siga procede hazlo gracias \
     muchas por favor de acuerdo bueno bien perfecto listo otra vez nuevo intenta inténtalo intentalo opción la el \
     sim não nao pode prossiga prosseguir obrigado obrigada valeu beleza certo isso ótimo perfeito tente novo \
     novamente vai vamos em frente faça fazer",
    // French and Italian.
    "oui ouais non daccord merci beaucoup vas allez continuez parfait très cest bon ça marche fais faites le sil te \
     vous plaît plait encore réessaie réessaye sì va bene avanti procedi prosegui grazie mille perfetto riprova fallo \
     pure per favore",
    // German, Dutch and the Nordic languages.
    "ja jawohl nein bitte danke vielen dank weiter weitermachen mach mache machen das es gut sehr passt genau klar \
     gerne los nochmal noch einmal versuch versuche perfekt sieht aus nee ga door verder doe maar graag bedankt \
     prima goed nej tack tak takk fortsätt fortsæt fortsett kör kyllä kiitos jatka",
    // Slavic languages, Turkish, Indonesian, Vietnamese, Hindi, Arabic and Hebrew.
    "да нет ок окей хорошо ладно отлично давай давайте продолжай продолжайте продолжить дальше делай спасибо \
     пожалуйста попробуй ещё еще раз снова так ні добре дякую продовжуй nie dobrze dalej kontynuuj dzięki dziękuję \
     proszę ano pokračuj díky evet hayır tamam devam et teşekkürler lütfen iya oke lanjut lanjutkan terima kasih \
     vâng được tiếp tục cảm ơn haan theek hai हाँ हां ठीक है धन्यवाद نعم حسنا تابع استمر شكرا כן תודה המשך",
];

/// For scripts that put no spaces between words. An entry comes before any that it begins with.
const EMPTY_SYLLABLES: &str = "好的 好 是的 是 对 對 嗯 行 可以 没问题 沒問題 继续 繼續 请 請 谢谢 謝謝 再试一次 再試一次 重试 \
    重試 开始 開始 执行 確認 确认 同意 不 吧 了 啊 はい いいえ ええ うん 了解 お願いします おねがいします お願い 続けて 続行 続き \
    進めて ください ありがとう ございます もう一度 どうぞ それで 大丈夫 いい です しました ね よ を 네 예 응 아니요 좋아요 좋아 \
    계속 진행 해주세요 해줘 하세요 해 주세요 감사합니다 고마워요 고마워 다시";

/// An answer to a numbered or lettered list may be this long. A longer number names something, such as a ticket.
const MAX_CHOICE: usize = 2;

pub fn is_follow_up(hint: &str) -> bool {
    let text = hint.to_lowercase().replace(['\'', '’'], "");
    // A command or a reference names a task with any word, as `/commit` and "fix #12" do.
    let is_reference = text.starts_with('/') || (text.contains('#') && text.contains("fix"));
    let is_gap = |c: char| !c.is_alphanumeric() && !('\u{900}'..='\u{97F}').contains(&c);
    !is_reference && text.split(is_gap).filter(|word| !word.is_empty()).all(names_nothing)
}

fn names_nothing(word: &str) -> bool {
    let is_choice = match word.as_bytes() {
        [first, ..] if word.len() <= MAX_CHOICE && first.is_ascii_digit() => true,
        other => matches!(other, [b'a'..=b'f']),
    };
    let mut rest = word;
    while let Some(shorter) = EMPTY_SYLLABLES.split(' ').find_map(|part| rest.strip_prefix(part)) {
        rest = shorter;
    }
    is_choice || rest.is_empty() || EMPTY_WORDS.iter().any(|list| among(list, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_and_encouragement_are_follow_ups() {
        let prompts = "yes, go ahead|OK|continue|lgtm, do it|Thanks!|try again|2|b)|1 and 3|👍|+1|sí, adelante|\
            Yes, that looks good to me, please go ahead|let’s go with option 2|the second one|no, don't|\
            continue where you left off|oui, vas-y|ja, mach weiter|да, продолжай|好的，继续吧|はい、お願いします|네 진행해주세요";
        for prompt in prompts.split('|') {
            assert!(is_follow_up(prompt), "{prompt}");
        }
    }

    #[test]
    fn a_prompt_that_names_anything_is_a_task() {
        let prompts = "fix login|yes, and add a rate limit|ok now the docs|continue with billing|refactor|fix #12|\
            fix 4312|run the tests|/review|fix a.rs|sí, y añade pruebas|好的，修复登录|no, use postgres";
        for prompt in prompts.split('|') {
            assert!(!is_follow_up(prompt), "{prompt}");
        }
    }
}
