/// Replaces `${NAME}`, `${env:NAME}` and `${NAME:-default}`. What they give is not expanded again.
pub(super) fn expand(
    text: &str,
    mut lookup: impl FnMut(&str) -> Option<String>,
) -> Result<String, String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, open)) = rest.split_once("${")
        && let Some((reference, after)) = open.split_once('}')
    {
        let reference = reference.strip_prefix("env:").unwrap_or(reference);
        let value = match reference.split_once(":-") {
            Some((name, default)) => {
                lookup(name).filter(|value| !value.is_empty()).unwrap_or(default.into())
            }
            None => lookup(reference).ok_or(format!("the variable {reference:?} is not set"))?,
        };
        expanded.extend([before, &value]);
        rest = after;
    }
    Ok(expanded + rest)
}

#[test]
fn references_are_replaced_once() {
    let lookup = |name: &str| (name == "A").then(|| "${B}".to_owned());
    assert_eq!(expand("${A}/${env:A}/${B:-b}/$A/${", lookup).unwrap(), "${B}/${B}/b/$A/${");
    assert_eq!(expand("${B}", lookup).unwrap_err(), "the variable \"B\" is not set");
}
