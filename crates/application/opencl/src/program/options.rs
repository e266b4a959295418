//! Splits an option string into words. The compiler decides what they mean.
//!
//! These are not a shell's rules. Programs written for other drivers count on `'` and `#` being
//! ordinary characters (`-DC='1'`, `-DS(x)=#x`), and on `\` being one in paths. Only double quotes
//! group, and a backslash escapes only a double quote or white space.

/// Returns `None` if a quote is left open.
pub fn split(options: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    let mut characters = options.trim_start_matches('\u{feff}').chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            '\\' if characters.peek().is_some_and(|next| matches!(next, '\r' | '\n')) => {}
            '\\' => {
                let escaped = characters.next_if(|next| matches!(next, '"' | ' ' | '\t'));
                word.get_or_insert_default().push(escaped.unwrap_or('\\'));
            }
            _ if character.is_ascii_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    (!is_quoted).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[track_caller]
    fn check(options: &str, words: &[&str]) {
        assert_eq!(split(options).expect("the quotes are closed"), words);
    }

    #[test]
    fn any_white_space_separates() {
        check("", &[]);
        check("\u{feff} -D X=1\r\n-DY\t-w \\\r\n -g\n", &["-D", "X=1", "-DY", "-w", "-g"]);
    }

    #[test]
    fn double_quotes_group() {
        check(r#"-I "a b" -I"c d"/e -DS="""#, &["-I", "a b", "-Ic d/e", "-DS="]);
        check(r#"-DS=\"a\ b\""#, &[r#"-DS="a b""#]);
        assert_eq!(split(r#"-I "a"#), None);
    }

    #[test]
    fn other_characters_stand_for_themselves() {
        let words = ["-DC='1'", "-D", "S(x)=#x", "-DA={0,1}", r"-Io'brien\new", "-DV=$HOME"];
        check(&words.join(" "), &words);
    }

    #[test]
    fn every_short_string_splits_without_gaining_text() {
        let alphabet = ['a', 'é', ' ', '"', '\\', '\n'];
        for seed in 0..alphabet.len().pow(6) {
            let pick = |place| alphabet[seed / alphabet.len().pow(place) % alphabet.len()];
            let options: String = (0..6).map(pick).collect();
            if let Some(words) = split(&options) {
                assert!(words.concat().len() <= options.len(), "{options:?} gave {words:?}");
                assert_eq!(words.concat().matches('a').count(), options.matches('a').count());
            }
        }
    }
}
