//! Names on branches are found without a parse of every file, and what is remembered of them never goes stale.

use super::{CALL, RENAME, RENAMED, checked, team_with};
use crate::support::Team;

const SHOP: &str = r#"cat >src/shop.ts <<'E'
export class Shop {
  open(day: string) {
    return day;
  }
}
export function price(item: string) {
  return 1;
}
