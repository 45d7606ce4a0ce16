{% macro dq_check_format(column, rule) %}
    {% set label = '[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?' %}
    {% set word = "[A-Za-z0-9!#$%'*+/=?^_`{|}~&-]+" %}
    {% set octet = '(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])' %}
    {% set patterns = {
        'email': word ~ '(?:[.]' ~ word ~ ')*@(?:' ~ label ~ '[.])+[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])',
        'url': '[Hh][Tt][Tt][Pp][Ss]?://' ~ label ~ '(?:[.]' ~ label ~ ')*(?::[0-9]{1,5})?(?:[/?#][^ \\t-\\r]*)?',
        'uuid': '[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}',
        'ipv4': octet ~ '(?:[.]' ~ octet ~ '){3}',
        'phone': '[+]?[(]?[0-9](?:[ ().-]{0,2}[0-9]){6,14}',
        'us_zip': '[0-9]{5}(?:-[0-9]{4})?',
        'ssn': '(?:00[1-9]|0[1-9][0-9]|[1-578][0-9]{2}|6[0-57-9][0-9]|66[0-57-9])-(?:0[1-9]|[1-9][0-9])'
            ~ '-(?:000[1-9]|00[1-9][0-9]|0[1-9][0-9]{2}|[1-9][0-9]{3})',
    } %}
    {% set codes = dqrun._standard_codes() %}
    {% set format = dqrun._choice(rule, patterns | list + codes | list, default='email') %}
    {% set text, name = rule.columns[0].text, format.word %}
    {% set condition = dqrun._in_list(text, codes[name].split()) if name in codes
        else dqrun._matches(text, patterns[name]) %}
    {{ return(dqrun._test(rule, 'a valid ' ~ name, condition, errors=format.errors)) }}
{% endmacro %}

{#- ISO 3166-2:US without the outlying islands, ISO 3166-1 alpha-2, and ISO 4217. -#}
{% macro _standard_codes() %}
    {{ return({
        'us_state': '
            AK AL AR AS AZ CA CO CT DC DE FL GA GU HI IA ID IL IN KS KY LA MA MD ME MI MN MO MP MS MT NC ND NE NH NJ
            NM NV NY OH OK OR PA PR RI SC SD TN TX UT VA VI VT WA WI WV WY
        ',
        'country_code': '
            AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ BR BS BT BV BW
            BY BZ CA CC CD CF CG CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM DO DZ EC EE EG EH ER ES ET FI
            FJ FK FM FO FR GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS GT GU GW GY HK HM HN HR HT HU ID IE IL IM IN
            IO IQ IR IS IT JE JM JO JP KE KG KH KI KM KN KP KR KW KY KZ LA LB LC LI LK LR LS LT LU LV LY MA MC MD ME
            MF MG MH MK ML MM MN MO MP MQ MR MS MT MU MV MW MX MY MZ NA NC NE NF NG NI NL NO NP NR NU NZ OM PA PE PF
            PG PH PK PL PM PN PR PS PT PW PY QA RE RO RS RU RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV
            SX SY SZ TC TD TF TG TH TJ TK TL TM TN TO TR TT TV TW TZ UA UG UM US UY UZ VA VC VE VG VI VN VU WF WS YE
            YT ZA ZM ZW
        ',
        'currency_code': '
            AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN BZD
            CAD CDF CHE CHF CHW CLF CLP CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP
            GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW
            KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD
            NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE
            SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED
            VES VND VUV WST XAF XAG XAU XBA XBB XBC XBD XCD XCG XDR XOF XPD XPF XPT XSU XTS XUA XXX YER ZAR ZMW ZWG
            ZWL
        ',
    }) }}
{% endmacro %}
