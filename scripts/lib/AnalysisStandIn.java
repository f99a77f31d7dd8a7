package tidelta;

import static org.elasticsearch.plugins.AnalysisPlugin.requiresAnalysisSettings;

import java.io.Reader;
import java.util.*;
import java.util.function.*;
import java.util.regex.Pattern;
// Lucene 8 has its factories in the second package, and Lucene 9 in the first.
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.util.*;
import org.apache.lucene.analysis.charfilter.*;
import org.apache.lucene.analysis.ngram.NGramTokenizer;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.index.analysis.NormalizingCharFilterFactory;
import org.elasticsearch.index.analysis.NormalizingTokenFilterFactory;
import org.elasticsearch.indices.analysis.AnalysisModule.AnalysisProvider;
import org.elasticsearch.plugins.AnalysisPlugin;
import org.elasticsearch.plugins.Plugin;

/**
 * Stands in for the analysis-common module, which Elastic's test distribution lacks. It registers
 * Lucene's own classes under Elasticsearch's names. To add one, put its name in a list below:
 * Lucene knows most by the same name without underscores, and refuses a parameter that it lacks.
 */
public class AnalysisStandIn extends Plugin implements AnalysisPlugin {
    static final List<String> TOKENIZERS = List.of("keyword", "whitespace", "path_hierarchy", "pattern");
    static final List<String> FILTERS = List.of("cjk_bigram", "ngram", "edge_ngram", "reverse", "kstem", "porter_stem", "apostrophe");
    /** These may be used in a normalizer too. */
    static final List<String> NORMALIZING_FILTERS =
            List.of("asciifolding", "cjk_width", "german_normalization", "arabic_normalization", "decimal_digit", "trim");

    /** Lucene's name for a class or a parameter, where the two differ by more than underscores. */
    static final Map<String, String> LUCENE_NAMES = Map.of("reverse_filter", "reverseString",
            "min_gram", "minGramSize", "max_gram", "maxGramSize");
    /** The languages whose stemmer is Lucene's LANGUAGEStem. The others' is Snowball's. */
    static final Set<String> OWN_STEMMERS = Set.of("arabic", "bengali", "brazilian", "bulgarian", "czech", "galician", "greek",
            "hindi", "indonesian", "latvian", "persian", "sorani");

    @Override
    public Map<String, AnalysisProvider<org.elasticsearch.index.analysis.CharFilterFactory>> getCharFilters() {
        return Map.of(
                "html_strip", (index, env, name, settings) -> new Chars(name, CharFilterFactory.forName("htmlStrip", parameters(settings))::create),
                "pattern_replace", requiresAnalysisSettings((index, env, name, settings) ->
                        new NormalizingChars(name, CharFilterFactory.forName("patternReplace", parameters(settings))::create)),
                "mapping", requiresAnalysisSettings((index, env, name, settings) -> new NormalizingChars(name, mapping(settings))));
    }

    @Override
    public Map<String, AnalysisProvider<org.elasticsearch.index.analysis.TokenizerFactory>> getTokenizers() {
        var all = new HashMap<String, AnalysisProvider<org.elasticsearch.index.analysis.TokenizerFactory>>();
        for (String type : TOKENIZERS) {
            all.put(type, (index, env, name, settings) -> {
                var parameters = parameters(settings);
                if (type.equals("pattern")) parameters.putIfAbsent("pattern", "\\W+");
                return org.elasticsearch.index.analysis.TokenizerFactory.newFactory(name, TokenizerFactory.forName(camel(type), parameters)::create);
            });
        }
        all.put("ngram", (index, env, name, settings) -> org.elasticsearch.index.analysis.TokenizerFactory.newFactory(name, () -> ngrams(settings)));
        return all;
    }

    @Override
    public Map<String, AnalysisProvider<org.elasticsearch.index.analysis.TokenFilterFactory>> getTokenFilters() {
        var all = new HashMap<String, AnalysisProvider<org.elasticsearch.index.analysis.TokenFilterFactory>>();
        FILTERS.forEach(type -> all.put(type, (index, env, name, settings) -> new Tokens(name, filter(type, settings))));
        NORMALIZING_FILTERS.forEach(type -> all.put(type, (index, env, name, settings) -> new NormalizingTokens(name, filter(type, settings))));
        all.put("stemmer", (index, env, name, settings) -> new Tokens(name, stemmer(settings.get("language", settings.get("name", "english")))));
        return all;
    }

    static UnaryOperator<TokenStream> filter(String type, Settings settings) {
        var parameters = parameters(settings);
        if (type.endsWith("ngram")) {
            parameters.putIfAbsent("minGramSize", "1");
            parameters.putIfAbsent("maxGramSize", "2");
        }
        parameters.remove("ignoredScripts");
        settings.getAsList("ignored_scripts").forEach(script -> parameters.put(script, "false"));
        return TokenFilterFactory.forName(LUCENE_NAMES.getOrDefault(type + "_filter", camel(type)), parameters)::create;
    }

    static UnaryOperator<TokenStream> stemmer(String language) {
        String[] words = language.split("_");
        String lucene = switch (language) {
            case "english", "porter" -> "porterStem";
            case "light_english" -> "kStem";
            case "possessive_english" -> "englishPossessive";
            default -> words.length == 2 ? words[1] + words[0] + "Stem" : OWN_STEMMERS.contains(language) ? language + "Stem" : null;
        };
        if (lucene != null) return TokenFilterFactory.forName(lucene, new HashMap<>())::create;
        String snowball = language.equals("porter2") ? "English" : camel("_" + language);
        return input -> new SnowballFilter(input, snowball);
    }

    static Tokenizer ngrams(Settings settings) {
        Map<String, IntPredicate> classes = Map.of("letter", Character::isLetter, "digit", Character::isDigit);
        IntPredicate kept = settings.getAsList("token_chars").stream().map(classes::get).reduce(IntPredicate::or).orElse(c -> true);
        return new NGramTokenizer(settings.getAsInt("min_gram", 1), settings.getAsInt("max_gram", 2)) {
            @Override
            protected boolean isTokenChar(int c) { return kept.test(c); }
        };
    }

    static UnaryOperator<Reader> mapping(Settings settings) {
        var rules = new NormalizeCharMap.Builder();
        for (String rule : settings.getAsList("mappings")) {
            String[] sides = rule.split("=>", 2);
            rules.add(unescape(sides[0].trim()), unescape(sides[1].trim()));
        }
        var map = rules.build();
        return input -> new MappingCharFilter(map, input);
    }

    static String unescape(String text) {
        return Pattern.compile("\\\\u(\\p{XDigit}{4})").matcher(text)
                .replaceAll(code -> java.util.regex.Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }

    static Map<String, String> parameters(Settings settings) {
        var parameters = new HashMap<String, String>();
        for (String key : settings.keySet()) {
            if (!key.equals("type") && !key.startsWith("index.")) parameters.put(LUCENE_NAMES.getOrDefault(key, camel(key)), settings.get(key));
        }
        return parameters;
    }

    static String camel(String name) {
        return Pattern.compile("_(.)").matcher(name).replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    }

    record Chars(String name, UnaryOperator<Reader> wrap) implements org.elasticsearch.index.analysis.CharFilterFactory {
        public Reader create(Reader input) { return wrap.apply(input); }
    }

    record NormalizingChars(String name, UnaryOperator<Reader> wrap) implements NormalizingCharFilterFactory {
        public Reader create(Reader input) { return wrap.apply(input); }
    }

    record Tokens(String name, UnaryOperator<TokenStream> wrap) implements org.elasticsearch.index.analysis.TokenFilterFactory {
        public TokenStream create(TokenStream input) { return wrap.apply(input); }
    }

    record NormalizingTokens(String name, UnaryOperator<TokenStream> wrap) implements NormalizingTokenFilterFactory {
        public TokenStream create(TokenStream input) { return wrap.apply(input); }
    }
}
