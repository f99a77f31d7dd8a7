storeent_id, group_id, sequence, max_display, sort_order, zero_display <> 0, selection <> 0, keyword_search <> 0
