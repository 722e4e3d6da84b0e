//! Tells phones, which take their time from the network, from cameras, which are set by hand.

use super::Camera;

const PHONE_MAKERS: &str = "apple asus blackberry fairphone google hmd honor htc huawei infinix iqoo lenovo lg meizu \
    motorola nokia nothing oneplus oppo poco realme redmi tecno vivo xiaomi zte";
/// How the models begin of the makers who sell both. Samsung's are those of its phones, and Sony's of its cameras.
const SAMSUNG_PHONES: &str = "galaxy gt- sc- sch- scg scv sgh- shv- shw- sm- sph-";
const SONY_CAMERAS: &str = "cybershot dcr dsc dslr fdr hdr ilc ilme mavica nex pxw slt zv";

/// Whether the make and the model are those of a phone.
pub fn is_phone(camera: &Camera) -> bool {
    let [make, model] = [&camera.make, &camera.model].map(|name| name.as_deref().unwrap_or_default().to_lowercase());
    let begins = |name: &str, starts: &str| starts.split(' ').any(|start| name.starts_with(start));
    begins(&make, PHONE_MAKERS)
        || model.contains("phone")
        || make.starts_with("samsung")
            && begins(model.trim_start_matches("samsung").trim_matches([' ', '-']), SAMSUNG_PHONES)
        || make.starts_with("sony") && !model.is_empty() && !begins(&model, SONY_CAMERAS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn makers_of_both_are_told_by_the_model() {
        let judge = |(make, model): (&str, &str)| {
            is_phone(&Camera { make: Some(make.into()), model: Some(model.into()), serial: None })
        };
        let phones =
            [("samsung", "SM-G991B"), ("SAMSUNG", "GT-I9300"), ("Sony", "XQ-BC52"), ("", "iPhone 8"), ("LGE", "")];
        let cameras =
            [("SAMSUNG", "NX300"), ("SONY", "ILCE-7M3"), ("SONY", "DSLR-A300"), ("SONY", ""), ("Canon", "EOS R")];
        assert_eq!((phones.map(judge), cameras.map(judge)), ([true; 5], [false; 5]));
    }
}
